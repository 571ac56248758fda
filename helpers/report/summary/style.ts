import { Markup } from '../markup.js';

/** It must hold no ampersand, which Prow would decode. */
export const STYLE = new Markup(`
*{box-sizing:border-box}
body{margin:0;background:#f3f5f8;color:#1f2933;font:14px/1.5 system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif}
main{max-width:1210px;margin:0 auto;padding:20px}
a{color:#0b5cad}
h1,h2,h3,p,dl,dd,ul,pre{margin:0}
code,pre{font:12.5px/1.5 ui-monospace,SFMono-Regular,Menlo,Consolas,monospace}
pre{white-space:pre-wrap;overflow-wrap:anywhere}
p,li,dd,h2{overflow-wrap:anywhere}
.v-passed{--ink:#17703c;--wash:#e6f4ea}
.v-failed{--ink:#b3261e;--wash:#fdecea}
.v-inconclusive{--ink:#8a5a00;--wash:#fdf3d8}
.v-blocked{--ink:#6b46a8;--wash:#f0eafa}
.v-not-applicable{--ink:#52606d;--wash:#eceff3}
.card{background:#fff;border:1px solid #d9dfe6;border-radius:8px;padding:18px 22px;margin-bottom:16px}
header.card{padding:0;overflow:hidden}
.banner{background:var(--wash);border-left:8px solid var(--ink);padding:16px 22px}
h1{font-size:30px;line-height:1.25;color:var(--ink)}
h1 small{font-size:15px;font-weight:500;color:#3e4c59;margin-left:12px}
.lead{font-size:17px;font-weight:600;margin:6px 0 2px;white-space:pre-wrap}
.facts{display:flex;flex-wrap:wrap;gap:8px 30px;padding:12px 30px}
dt,th,h3{font-size:11.5px;font-weight:700;letter-spacing:.04em;text-transform:uppercase;color:#52606d}
.notice{border-top:1px solid #d9dfe6;padding:9px 30px;background:#fafbfc}
.chip{display:inline-block;white-space:nowrap;border-radius:4px;padding:1px 8px;font-size:12.5px;font-weight:700;color:var(--ink);background:var(--wash);border:1px solid var(--ink)}
h2{font-size:18px;line-height:1.4}
h2 .chip{margin-right:10px;vertical-align:2px}
h3{margin:20px 0 6px}
.card>h3:first-child{margin-top:0}
.dim{color:#52606d}
.cause{margin-top:12px;padding:10px 14px;background:var(--wash);border-left:4px solid var(--ink)}
.cause p{font-weight:600}
.scroll{overflow-x:auto}
svg.tl{display:block;width:100%;min-width:860px;height:auto}
table{width:100%;border-collapse:collapse}
th{text-align:left;border-bottom:1px solid #9aa5b1}
th,td{padding:6px 14px 6px 0;vertical-align:top}
td{border-bottom:1px solid #e4e9ee}
tr:last-child td{border-bottom:0}
.tight{width:1%;white-space:nowrap}
.wide{overflow-wrap:anywhere;min-width:260px}
.value{width:14%;font-variant-numeric:tabular-nums}
.over{color:#b3261e;font-weight:700}
.command{background:#f3f5f8;border:1px solid #e4e9ee;border-radius:4px;padding:5px 9px;margin:4px 0 2px}
.departure{border-left:3px solid #b7791f;padding-left:8px;margin:4px 0}
ul{padding-left:20px}
summary{cursor:pointer;padding:3px 0;color:#0b5cad}
details pre{background:#f3f5f8;padding:10px;max-height:420px;overflow:auto}
@media print{body{background:#fff}svg.tl{min-width:0}}
`);
