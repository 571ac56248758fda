import { Markup } from '../markup.js';

/** A page sets these variables for its theme. The values here are for a picture that stands alone. */
const CARD = 'var(--card,#fff)';
const TEXT = 'var(--text,#1f2933)';
const DIM = 'var(--dim,#52606d)';
const RULE = 'var(--rule,#9aa5b1)';
const BLUE = 'var(--link,#0b5cad)';
const BLUE_WASH = 'var(--blue-wash,#dbe7f3)';
const GREY_WASH = 'var(--grey-wash,#eceff3)';
const RED = 'var(--red,#b3261e)';
const AMBER = 'var(--amber,#8a5a00)';
const PURPLE = 'var(--purple,#6b46a8)';

function texture(state: string, size: number, wash: string, ink: string, path: string): string {
  return `<pattern id="tl-${state}" width="${size}" height="${size}" patternUnits="userSpaceOnUse"><path d="M0 0h${size}v${size}H0z" style="fill:${wash}"/><path d="${path}" style="stroke:${ink}" opacity=".55"/></pattern>`;
}

/** Each state has a texture and each mark a shape of its own, so that the picture also reads in black and white. */
export const DEFINITIONS = new Markup(`<style>
.tl text{font:11.5px system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif;fill:${TEXT}}
.tl .section{font-weight:700;font-size:11px;fill:${DIM}}.tl .dim{fill:${DIM};font-size:10.5px}
.tl .on,.tl .above{paint-order:stroke;stroke:${CARD};stroke-width:3px;stroke-linejoin:round}.tl .on{font-size:10.5px}
.tl .blamed{font-weight:700;fill:${RED}}.tl .flag{font-weight:700;fill:${CARD}}
.tl .paper{fill:${CARD}}.tl .shade{fill:var(--page,#f3f5f8)}.tl .red{fill:${RED}}.tl .moment{stroke:${RED};stroke-width:1.5;stroke-dasharray:5 3}
.tl .phase{fill:${GREY_WASH};stroke:${CARD}}.tl .disturbance{fill:${BLUE_WASH}}
.tl .grid{stroke:var(--line,#dde3e9)}.tl .rule{stroke:${RULE};fill:none}.tl .guide{stroke:${RULE};stroke-dasharray:1 3;opacity:.6}
.tl .steady{fill:${BLUE_WASH};stroke:${RULE}}.tl .absent{fill:${CARD};stroke:${DIM};stroke-dasharray:3 2}
.tl .busy{fill:url(#tl-busy);stroke:${AMBER}}.tl .bad{fill:url(#tl-bad);stroke:${RED}}
.tl .unseen{fill:url(#tl-unseen);stroke:${DIM}}.tl .mixed{fill:url(#tl-mixed);stroke:${PURPLE}}
.tl .write{fill:${BLUE}}.tl .wait{stroke:${BLUE};stroke-width:1.5;fill:none}.tl .stopped{stroke:${DIM};stroke-dasharray:4 2}
.tl .created,.tl .event,.tl .fault{stroke:${CARD};stroke-width:.6}
.tl .created{fill:var(--green,#17703c)}.tl .event{fill:${PURPLE}}.tl .fault{fill:${RED}}
.tl .changed,.tl .logged{stroke:${TEXT};stroke-width:1.5}.tl .deleted{stroke:${TEXT};stroke-width:2}
.tl .band{fill:${BLUE};opacity:.15}.tl .lit .light{fill:${BLUE};opacity:.14}.tl a:hover text{fill:${BLUE};text-decoration:underline}
.tl .hot .logged,.tl .hot .changed{stroke:${RED};stroke-width:2.5}
</style><defs>
${texture('busy', 6, 'var(--amber-wash,#fdf3d8)', AMBER, 'M0 6L6 0')}
${texture('bad', 6, 'var(--red-wash,#fdecea)', RED, 'M0 6L6 0M0 0L6 6')}
${texture('unseen', 4, GREY_WASH, DIM, 'M1.2 2h1.6')}
${texture('mixed', 4, 'var(--purple-wash,#f0eafa)', PURPLE, 'M0 2h4')}
</defs>`);
