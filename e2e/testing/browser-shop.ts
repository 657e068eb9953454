const page = (title: string, body: string) => `<!doctype html><meta charset="utf-8"><title>${title}</title>${body}`;

/** A repository whose `server.js` serves pages that are awkward to drive, on port 3000. */
export const browserShop = (heldHosts: { style: string; script: string }): Record<string, string> => ({
  "server.js": `
    const { readFile } = require("node:fs");
    const types = { html: "text/html", csv: "text/csv", xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" };
    require("node:http").createServer(({ url }, response) => readFile("." + url.split("?")[0], (error, bytes) => {
      response.writeHead(error ? 404 : 200, { "content-type": types[url.split(".").pop()] ?? "text/html" }).end(bytes);
    })).listen(3000);`,
  "prices.xlsx": "PK\u0003\u0004\0\0",
  "prices.csv": "tea,3\n",
  "Zoë's notes.txt": "Hello",
  "font.html": page(
    "Fonts",
    `<link rel="stylesheet" href="https://${heldHosts.style}/font.css"><script src="http://${heldHosts.script}/a.js"></script>
     <h1>Fine teas</h1><script>document.write("The script ran")</script>`,
  ),
  "form.html": page(
    "Order",
    `<style>#tip { display: none } #help:hover + #tip { display: block } li { cursor: pointer }</style>
     <h1>Order</h1><table><tr><td>Since 2020<td>20</table>
     <p id="out">Nothing yet</p><script>const say = (text) => { out.textContent = text }</script>
     <label>Name <input id="who" onkeydown="event.key === 'Escape' && say('Escaped')"></label>
     <label>Day <input type="date" onchange="say('Day ' + value)"></label>
     <label>Size <select onchange="say('Size ' + value)"><option>10<option>120<option>20</select></label>
     <input id="file" type="file" onchange="files[0].text().then((text) => say('File ' + text))">
     <button onclick="const input = document.createElement('input'); input.type = 'file';
       input.onchange = () => say('Attached ' + input.files[0].name); input.click()">Attach</button>
     <button onclick="menu.hidden = false">Rows</button>
     <ul id="menu" hidden style="position: absolute; background: white" onclick="say('Rows ' + event.target.textContent); hidden = true"><li>120<li>20</ul>
     <p><span id="help">Help</span><span id="tip">Ask us</span>
     <button disabled>Pay</button>
     <span style="position: relative"><button>Under</button><i id="veil" style="position: absolute; inset: -9px"></i></span>
     <button onclick="console.log('Trying'); fetch('/missing.json'); Promise.reject(new Error('No stock')); null.price">Break</button>
     <button onclick="say('Sure ' + confirm('Delete it?'))">Delete</button>
     <button onclick="say('Called ' + prompt('Name?'))">Rename</button>
     <button onclick="setTimeout(() => say('Brewed'), 3000)">Brew</button>
     <a href="frame.html" target="_blank">Terms</a> <a href="prices.csv" download>Export</a>
     <div id="host"></div><script>host.attachShadow({ mode: "open" }).innerHTML = "<button onclick=\\"say('Shadow')\\">Deep</button>"</script>
     <iframe src="http://127.0.0.1:3000/frame.html"></iframe>`,
  ),
  "frame.html": page("Terms", `<button onclick="textContent = 'Agreed'">Agree</button><input placeholder="Signature">`),
  "tall.html": page(
    "Tall",
    `<body style="margin: 0; height: 3000px; background: linear-gradient(wheat, teal)">
     <h1 style="margin: 0; width: 300px; height: 80px">Fine teas</h1><p>Picked by hand.</p>`,
  ),
});
