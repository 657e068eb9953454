// Stands in for desk's other half, which only has to stay alive.
setInterval(() => {}, 60_000);
