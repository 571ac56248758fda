import { Markup } from '../markup.js';

/** The style sheet must hold no ampersand, which Prow would decode. The timeline takes its colours from the same variables. */
export const STYLE = new Markup(`
:root{color-scheme:light dark;--page:#f3f5f8;--card:#fff;--text:#1f2933;--dim:#52606d;--line:#dde3e9;--rule:#9aa5b1;--link:#0b5cad;
--green:#17703c;--green-wash:#e6f4ea;--red:#b3261e;--red-wash:#fdecea;--amber:#8a5a00;--amber-wash:#fdf3d8;
--teal:#0095a8;--purple:#6b46a8;--purple-wash:#f0eafa;--grey-wash:#eceff3;--blue-wash:#dbe7f3}
@media screen and (prefers-color-scheme:dark){:root{--page:#12161b;--card:#1b2128;--text:#e3e8ee;--dim:#a3afbc;--line:#323b46;--rule:#66727f;--link:#7db7f5;
--green:#6fd394;--green-wash:#15301f;--red:#ff9188;--red-wash:#3d1c1a;--amber:#edbb55;--amber-wash:#382c10;
--teal:#3fdbe8;--purple:#bfa3f0;--purple-wash:#2b2340;--grey-wash:#2a323c;--blue-wash:#243a52}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--text);font:14px/1.5 system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif}
main{max-width:1210px;margin:0 auto;padding:14px 20px;overflow-wrap:anywhere}
a{color:var(--link)}
h1,h2,h3,p,dl,dd,ul,pre{margin:0}
code,pre{font:12.5px/1.5 ui-monospace,SFMono-Regular,Menlo,Consolas,monospace}
pre{white-space:pre-wrap}
.v-passed{--ink:var(--green);--wash:var(--green-wash)}
.v-failed{--ink:var(--red);--wash:var(--red-wash)}
.v-inconclusive{--ink:var(--amber);--wash:var(--amber-wash)}
.v-blocked{--ink:var(--purple);--wash:var(--purple-wash)}
.v-not-applicable{--ink:var(--dim);--wash:var(--grey-wash)}
.card{background:var(--card);border:1px solid var(--line);border-radius:8px;padding:14px 18px;margin-bottom:12px}
header.card{padding:0;overflow:hidden}
.banner{background:var(--wash);border-left:6px solid var(--ink);padding:10px 18px 10px 12px}
.kind{float:right;margin:4px 0 0 12px}
h1{font-size:22px;line-height:1.3;color:var(--ink)}
h1 small{display:inline-block;font-size:14px;font-weight:500;color:var(--text);margin-left:10px}
.lead{font-size:15px;font-weight:600;margin-top:2px;white-space:pre-wrap}
.about{display:flex;flex-wrap:wrap;align-items:baseline;gap:2px 24px;padding:4px 18px}
.about>:first-child{flex:1 1 420px}.about>details[open]{flex-basis:100%}
.facts{display:flex;flex-wrap:wrap;gap:6px 26px;padding:5px 0}
dt,th,h3,.columns{font-size:11.5px;font-weight:700;letter-spacing:.04em;text-transform:uppercase;color:var(--dim)}
h3 code{text-transform:none;letter-spacing:0;color:var(--text)}
.notice{border-top:1px solid var(--line);padding:5px 18px}
nav{display:flex;flex-wrap:wrap;gap:0 16px;padding:3px 0}
button{font:12px/1.5 system-ui,sans-serif;color:var(--link);background:var(--card);border:1px solid var(--line);border-radius:4px;padding:0 7px;cursor:pointer;user-select:none;white-space:nowrap}
button::after{content:attr(data-label)}
button:hover{border-color:var(--link)}
.copy{margin-left:8px}.copyable>.copy{float:right}
.zoom{display:flex;flex-wrap:wrap;gap:5px;margin-bottom:4px}
.zoom::after{content:'Drag across the picture to zoom.';color:var(--dim);font-size:12.5px;margin-left:6px}
.chip{display:inline-block;white-space:nowrap;border-radius:4px;padding:1px 8px;font-size:12.5px;font-weight:700;color:var(--ink);background:var(--wash);border:1px solid var(--ink)}
h2{font-size:17px;line-height:1.4}
h2 .chip{margin-right:10px;vertical-align:2px}
.card>h2{margin-bottom:8px}
h3{margin:18px 0 5px}
.card>h3:first-child{margin-top:0}
.dim{color:var(--dim)}
.cause{margin-top:8px;padding:10px 14px;background:var(--wash);border-left:4px solid var(--ink)}
.cause>p{font-weight:600}
.proof{margin-top:8px}
.proof pre{background:var(--card);padding:6px 9px;font-size:11.5px}
.caption{font-size:12.5px;margin-top:4px}
.repeat{margin-top:4px}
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
tr:target,td:target{background:var(--blue-wash)}
[id]{scroll-margin-top:110px}
.card.list{padding:0}
.intro{padding:12px 18px}
.columns,.scenario>details>summary{display:grid;grid-template-columns:minmax(0,1fr) 78px 78px;align-items:baseline;padding:6px 18px 6px 28px}
.time{text-align:right;color:var(--dim);font-variant-numeric:tabular-nums}
.scenario{border-top:1px solid var(--line)}
.scenario>details>summary{position:relative;color:var(--text)}
.scenario>details>summary::before{content:'';position:absolute;left:12px;top:13px;border:5px solid transparent;border-left:6px solid var(--rule);transform-origin:3px 5px}
.scenario>details[open]>summary::before{rotate:90deg}
.scenario>details>summary:hover,.scenario>details[open]>summary{background:var(--page)}
.scenario h2{display:grid;grid-template-columns:132px minmax(0,1fr);justify-items:start;align-items:baseline;font-size:14px;font-weight:400}
.scenario h2 .chip{margin:0;vertical-align:0}.scenario h2 code{font-weight:700;margin-right:6px}
.remark{grid-column:1;margin-left:132px}
details[open]>summary .remark{display:none}
.inside{padding:8px 18px 16px 28px}
.frame{background:var(--page);border:1px solid var(--line);border-radius:4px;padding:6px 0;max-height:380px;overflow-y:auto}
p.frame{padding:6px 10px}
.line{display:block;position:relative;padding:0 8px 0 46px}
.line::before{content:attr(data-sign);position:absolute;left:0;width:36px;text-align:right;color:var(--dim)}
.line.marked{background:var(--wash);box-shadow:inset 3px 0 var(--ink);font-weight:700}
.output{border-left:3px solid var(--line);padding:1px 9px;margin:3px 0;color:var(--dim)}
.exit{color:var(--amber);font-weight:700}
details.evidence pre{background:var(--page);padding:10px;max-height:420px;overflow-y:auto}
@media screen and (max-width:900px){
main{padding:8px}
.card{padding:12px}
.about,.notice,.intro,.inside{padding-inline:12px}
h1{font-size:20px}h1 small{display:block;margin:0}h2{font-size:16px}.lead{font-size:14px}
.columns,.time:empty,.zoom::after{display:none}
.scenario:nth-child(2){border:0}
.scenario>details>summary{display:flex;flex-wrap:wrap;gap:0 14px;padding-right:10px}
.scenario h2{display:block;width:100%}.scenario h2>.chip{margin-right:8px}
.remark{margin:0;width:100%}
svg.tl.wide{display:none}svg.tl.narrow{display:block}
.pair{display:block}
thead{display:none}
table,tbody{display:block}
tr{display:flex;flex-wrap:wrap;gap:2px 12px;padding:8px 0;border-bottom:1px solid var(--line)}
td,td.tight,td.name,td.value{display:block;width:auto;min-width:0;padding:0;border:0}
td.wide,td.side{width:100%}
td:empty{display:none}
[data-label]:is(td,.time)::before{content:attr(data-label) ': ';color:var(--dim);font-weight:400}
}
@page{size:A4;margin:10mm}
@media print{
:root{color-scheme:light}
html{print-color-adjust:exact;-webkit-print-color-adjust:exact}
body{background:none;font-size:12px}
code,pre,.chip{font-size:10.5px}
main{padding:0}
.card{padding:10px}
details::details-content{content-visibility:visible}
nav,.up,button,.zoom,.toolbar [type=search],.remark,.pair svg.tl.wide{display:none}
.pair svg.tl.narrow{display:block}
.name{min-width:9em}.side{width:22%}
svg.tl{max-height:265mm}
tr,svg,.cause{break-inside:avoid}
h2,h3{break-after:avoid}
details.evidence pre,.frame{max-height:none}
summary{break-after:avoid}
}
`);
