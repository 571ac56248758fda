import { markup, type Content } from '../markup.js';
import type { PictureLayout } from './layout.js';
import { CHARACTER, fit, wrap } from './shapes.js';

const ROW = 20;
const TEXT_LINE = 13;
/** Keeps the marks of a stacked row out of its label. */
const GAP = 4;
const MOST_LINES = 3;

interface Line {
  section: string;
  label: string;
  total: string;
  isBlamed: boolean;
  /** The id in the page that its label leads to. */
  anchor?: string | undefined;
  /** Draws its bars and marks around this height. */
  draw: (y: number) => Content;
}

/** Lays a timeline's rows out from top to bottom, each as tall as its label needs. */
export class Sheet {
  readonly body: Content[] = [];
  private section = '';

  constructor(
    private readonly layout: PictureLayout,
    /** Where the next row begins. */
    public y: number,
  ) {}

  add({ section, label, total, isBlamed, anchor: target, draw }: Line): void {
    const { width, left, plot, isStacked } = this.layout;
    if (section !== this.section) this.begin(section);
    const top = this.y;
    const room = isStacked ? width - 24 - total.length * CHARACTER * 1.1 : left - 22;
    const lines = wrap(label, room * (isBlamed ? 0.88 : 1), MOST_LINES);
    const height = ROW + lines.length * TEXT_LINE + (isStacked ? GAP : -TEXT_LINE);
    const middle = isStacked ? top + height - ROW / 2 : top + height / 2;
    const above = isStacked && ' above';
    const band = markup`<rect class="red" y="${top}" width="${width}" height="${height}" opacity=".1"/><path class="fault" d="M3 ${top + 5}l8 5l-8 5z"/>`;
    const words = lines.map((line, index) =>
      index === 0 ? line : markup` <tspan x="14" dy="${TEXT_LINE}">${line}</tspan>`,
    );
    const [totalX, totalY, anchor] = isStacked ? [width - 4, top + 13, 'end'] : [left + plot + 8, middle + 4, 'start'];
    const text = markup`<text class="${isBlamed && 'blamed'}${above}" x="14" y="${top + (isStacked ? 13 : 14)}">${words}<title>${label}</title></text>`;
    const light = target && markup`<rect class="light" y="${top}" width="${width}" height="${height}" fill="none"/>`;
    this.body
      .push(markup`<g class="row${isBlamed && ' hot'}">${light}${isBlamed && band}<path class="guide" d="M${left} ${middle}h${plot}"/>
${target ? markup`<a href="#${target}">${text}</a>` : text}<g class="plot">${draw(middle)}</g>
<text class="${isBlamed ? 'blamed' : 'dim'}${above}" x="${totalX}" y="${totalY}" text-anchor="${anchor}">${total}</text></g>`);
    this.y += height;
  }

  private begin(section: string): void {
    const { width } = this.layout;
    this.body.push(markup`<path class="grid" d="M0 ${this.y + 1}H${width}"/>
<text class="section above" x="2" y="${this.y + 16}">${fit(section, (width - 4) * 0.92)}</text>`);
    this.y += ROW;
    this.section = section;
  }
}
