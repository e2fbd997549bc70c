// Written from Python by `python scripts/protocol.py`. Do not edit.
// See drawing/layout/cards.py, drawing/time.py, core/display.py and document/densities.py.
export const CARD_WIDTH = 168;
export const HEADER_HEIGHT = 28;
export const BOTTOM_PADDING = 6;
export const CORNER_RADIUS = 8;
export const HEXAGON_TIP = 12;
export const MOST_ROWS = 24;
export const SUMMARY_ROWS = 12;
export const MOST_TALL_ROWS = 8;
export const ROW_HEIGHT = 20;
export const DENSE_ROW_HEIGHT = 15;
export const READING_HEIGHT = 16;
export const PLOT_HEIGHT = 38;
export const TICKS_HEIGHT = 13;
export const BAND_HEIGHT = 44;
export const NOISE = 1e-08;
export const PERCENT_DECIMALS = 1;
export const ROUGH_FLOOR = 0.001;
export const BINNED_FLOOR = 1e-06;
export const CURVE_CELLS = 48;
export const CURVE_TAIL = 0.0005;
export const PRIOR_SCALE = 0.7;
export const BAND_COLUMNS = 156;
export const FORECAST_STRENGTH = 0.55;
export const STATE_COLOURS = ["#3576e6", "#72cdb8", "#8a63d2", "#ec8fae", "#24786d", "#c9c25a", "#a33d63", "#9aa3b0"];
