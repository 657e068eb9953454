/** A page with an id in its address is exported once, under this name. The server sends it for every id. */
export const ANY = "_";
