import { markup, Markup, type Content } from '../markup.js';

/**
 * On a narrow screen other tables become stacked rows. A grid stays one, and scrolls under its first column. On paper
 * nothing scrolls, so its columns share the width.
 */
export const GRID_STYLE = new Markup(`
table.grid{display:table;font-size:12px;border-collapse:separate;border-spacing:0;border-top:1px solid var(--line);margin-bottom:8px}
.grid thead{display:table-header-group}
.grid tbody{display:table-row-group}
.grid tr{display:table-row}
.grid tr th,.grid tr td,.grid tr td:empty{display:table-cell;padding:2px 4px;border:solid var(--line);border-width:0 1px 1px 0;vertical-align:middle;line-height:1.25}
.grid thead th{text-align:center;text-transform:none;letter-spacing:0;font-size:11px}
.grid tbody th{background:var(--page);text-transform:none;letter-spacing:0}
.grid tbody th span{position:sticky;left:4px}
.grid tr .object{position:sticky;left:0;z-index:1;min-width:250px;background:var(--card);border-left-width:1px}
.grid small{font-size:10px}
.mark{position:relative;text-align:center;white-space:nowrap;color:var(--ink);background:var(--wash);font-variant-numeric:tabular-nums}
.mark.v-failed{color:var(--card);background:var(--ink);font-weight:700}
.mark.known{color:var(--red);background:var(--red-wash)}
.mark a{color:inherit;text-decoration:none}
.mark a::after{content:'';position:absolute;inset:0}
.legend{margin:8px 0;font-size:12.5px}
@media screen and (max-width:900px){.grid tr .object{min-width:130px}}
@media print{
.scroll{overflow:visible}
table.grid{table-layout:fixed}
table.grid,.grid thead th,.grid small,.grid code{font-size:8.5px}
.grid tr th,.grid tr td{padding:1px;white-space:normal;overflow-wrap:anywhere}
.grid tr .object{position:static;width:150px;min-width:0}
.crowded thead th+th{vertical-align:bottom}
.crowded thead th+th>span{display:inline-block;writing-mode:vertical-rl;rotate:180deg;white-space:nowrap}
}
`);

/** Beyond this many columns, their names are printed upright. */
const MOST_LEVEL_COLUMNS = 12;

/** The first cell of each of the `rows` has the class `object`, and the others `mark`. */
export function gridTable([first, ...columns]: Content[], rows: Content): Markup {
  return markup`<div class="scroll"><table class="grid${columns.length > MOST_LEVEL_COLUMNS && ' crowded'}"><thead><tr><th class="object">${first}</th>${columns.map(
    (column) => markup`<th><span>${column}</span></th>`,
  )}</tr></thead>
<tbody>${rows}</tbody></table></div>`;
}
