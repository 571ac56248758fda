/** Where things go in a picture, in pixels. */
export interface PictureLayout {
  /** The picture's class in a page, whose style shows the one that fits the screen. */
  name: 'wide' | 'narrow';
  width: number;
  /** Where time begins, and how much room it has. */
  left: number;
  plot: number;
  /** Whether a row's label stands above it rather than beside it. */
  isStacked: boolean;
}

export const FULL: PictureLayout = { name: 'wide', width: 1000, left: 330, plot: 535, isStacked: false };
/** For one of two side by side. */
export const HALF: PictureLayout = { name: 'wide', width: 520, left: 14, plot: 492, isStacked: true };
export const PHONE: PictureLayout = { name: 'narrow', width: 350, left: 14, plot: 322, isStacked: true };
