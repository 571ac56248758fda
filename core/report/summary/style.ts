import { Markup } from '../markup.js';

/** It must hold no ampersand, which Prow would decode. The timeline takes its colours from the same variables. */
export const STYLE = new Markup(`
:root{color-scheme:light dark;--page:#f3f5f8;--card:#fff;--text:#1f2933;--dim:#52606d;--line:#dde3e9;--rule:#9aa5b1;--link:#0b5cad;
--green:#17703c;--green-wash:#e6f4ea;--red:#b3261e;--red-wash:#fdecea;--amber:#8a5a00;--amber-wash:#fdf3d8;
--teal:#0095a8;--purple:#6b46a8;--purple-wash:#f0eafa;--grey-wash:#eceff3;--blue-wash:#dbe7f3}
@media screen and (prefers-color-scheme:dark){:root{--page:#12161b;--card:#1b2128;--text:#e3e8ee;--dim:#a3afbc;--line:#323b46;--rule:#66727f;--link:#7db7f5;
--green:#6fd394;--green-wash:#15301f;--red:#ff9188;--red-wash:#3d1c1a;--amber:#edbb55;--amber-wash:#382c10;
--teal:#3fdbe8;--purple:#bfa3f0;--purple-wash:#2b2340;--grey-wash:#2a323c;--blue-wash:#243a52}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--text);font:14px/1.5 system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif}
main{max-width:1210px;margin:0 auto;padding:20px;overflow-wrap:anywhere}
a{color:var(--link)}
h1,h2,h3,p,dl,dd,ul,pre{margin:0}
code,pre{font:12.5px/1.5 ui-monospace,SFMono-Regular,Menlo,Consolas,monospace}
pre{white-space:pre-wrap}
.v-passed{--ink:var(--green);--wash:var(--green-wash)}
.v-failed{--ink:var(--red);--wash:var(--red-wash)}
.v-inconclusive{--ink:var(--amber);--wash:var(--amber-wash)}
.v-blocked{--ink:var(--purple);--wash:var(--purple-wash)}
.v-not-applicable{--ink:var(--dim);--wash:var(--grey-wash)}
.card{background:var(--card);border:1px solid var(--line);border-radius:8px;padding:18px 22px;margin-bottom:16px}
header.card{padding:0}
.banner{background:var(--wash);border-left:8px solid var(--ink);border-radius:7px 7px 0 0;padding:16px 22px}
h1{font-size:30px;line-height:1.25;color:var(--ink)}
h1 small{display:inline-block;font-size:15px;font-weight:500;color:var(--dim);margin-left:12px}
.lead{font-size:17px;font-weight:600;margin:6px 0 2px;white-space:pre-wrap}
.facts{display:flex;flex-wrap:wrap;gap:8px 30px;padding:12px 30px}
dt,th,h3{font-size:11.5px;font-weight:700;letter-spacing:.04em;text-transform:uppercase;color:var(--dim)}
.notice{border-top:1px solid var(--line);padding:9px 30px}
nav a{margin-right:18px;display:inline-block}
.chip{display:inline-block;white-space:nowrap;border-radius:4px;padding:1px 8px;font-size:12.5px;font-weight:700;color:var(--ink);background:var(--wash);border:1px solid var(--ink)}
h2{font-size:18px;line-height:1.4}
h2 .chip{margin-right:10px;vertical-align:2px}
h3{margin:20px 0 6px}
.card>h3:first-child{margin-top:0}
.dim{color:var(--dim)}
.cause{margin-top:12px;padding:10px 14px;background:var(--wash);border-left:4px solid var(--ink)}
.cause>p{font-weight:600}
.proof{margin-top:8px}
.proof pre{background:var(--card);padding:6px 9px;font-size:11.5px}
.caption{font-size:12.5px;margin-top:4px}
.repeat code{user-select:all}
.lead a{color:inherit}
.scroll{overflow-x:auto}
svg.tl{display:block;width:100%;height:auto}
svg.tl.narrow{display:none;max-width:480px}
.shapes{position:absolute}
.bug{display:inline-block}
.builds .facts{display:block;padding:4px 0}
.builds .facts div{display:grid;grid-template-columns:88px minmax(0,1fr);align-items:baseline}
.pair .cause{margin-top:0}
.pair{display:grid;grid-template-columns:minmax(0,1fr) minmax(0,1fr);gap:0 24px}
table{width:100%;border-collapse:collapse}
th{text-align:left;border-bottom:1px solid var(--rule);overflow-wrap:normal}
th,td{padding:6px 14px 6px 0;vertical-align:top}
td{border-bottom:1px solid var(--line)}
tr:last-child td{border-bottom:0}
.tight{width:1%;white-space:nowrap}
.name{width:1%;min-width:15em}
.value{width:14%;font-variant-numeric:tabular-nums}
.side{width:27%}
.over{color:var(--red);font-weight:700}
.command{background:var(--page);border:1px solid var(--line);border-radius:4px;padding:5px 9px;margin:4px 0 2px}
.departure{border-left:3px solid var(--amber);padding-left:8px;margin:4px 0}
ul{padding-left:20px}
summary{cursor:pointer;padding:3px 0;color:var(--link)}
summary h2{display:inline;color:var(--text)}
.scenario.v-passed,.scenario.v-not-applicable{padding-block:10px;margin-bottom:8px}
td:target{background:var(--blue-wash)}
.card .card{border:0;padding:0}
[id]{scroll-margin-top:96px}
details.evidence pre{background:var(--page);padding:10px;max-height:420px;overflow-y:auto}
@media screen and (max-width:900px){
main{padding:8px}
.card{padding:12px}
.banner,.facts,.notice{padding-inline:12px}
h1{font-size:24px}h1 small{display:block;margin:0}.lead,h2{font-size:16px}
svg.tl.wide{display:none}svg.tl.narrow{display:block}
.pair{display:block}
thead{display:none}
table,tbody{display:block}
tr{display:flex;flex-wrap:wrap;gap:2px 12px;padding:8px 0;border-bottom:1px solid var(--line)}
td,td.tight,td.name,td.value{display:block;width:auto;min-width:0;padding:0;border:0}
td.wide,td.side{width:100%}
td:empty{display:none}
td[data-label]::before{content:attr(data-label) ': ';color:var(--dim);font-weight:400}
}
@page{size:A4;margin:10mm}
@media print{
html{print-color-adjust:exact;-webkit-print-color-adjust:exact}
body{background:none;font-size:12px}
code,pre,.chip{font-size:10.5px}
main{padding:0}
.card{padding:10px}
nav,.up,.pair svg.tl.wide{display:none}
.pair svg.tl.narrow{display:block}
.name{min-width:9em}.side{width:22%}
svg.tl{max-height:265mm}
tr,svg,.cause{break-inside:avoid}
h2,h3{break-after:avoid}
details.evidence pre{max-height:none}
}
`);
