export interface Size {
  width: number;
  height: number;
}

export interface Tile extends Size {
  x: number;
  y: number;
}

/** The editor and the browser take turns in the main tile. Sizes leave out the windows' borders. */
export interface Layout {
  main: Tile;
  side: Tile;
}

// These two are also in tint2rc and the Openbox theme.
const PANEL_HEIGHT = 40;
const BORDER = 1;
const GAP = 8;
const SIDE_SHARE = 0.38;

export function layOut({ width, height }: Size): Layout {
  const sideWidth = Math.round((width - 3 * GAP) * SIDE_SHARE);
  const mainWidth = width - 3 * GAP - sideWidth;
  const row = { y: PANEL_HEIGHT, height: height - PANEL_HEIGHT - GAP - 2 * BORDER };
  return {
    main: { ...row, x: GAP, width: mainWidth - 2 * BORDER },
    side: { ...row, x: 2 * GAP + mainWidth, width: sideWidth - 2 * BORDER },
  };
}
