exports.id=8711,exports.ids=[8711],exports.modules={28711:((W,Z,m)=>{"use strict";m.r(Z),m.d(Z,{renderHtml:()=>Rn});var q=m(94493),k=m.n(q),g=m(32693),u=m(56909),b=m(22288),N=m(28692),Y=m(62701);const Q=4e3;class x{source;constructor(e){this.source=e}}const S=n=>(0,Y.g)((0,g.EJ)(n,Q)),_=(0,N.l)(n=>n.replace(/\n\s+/g,`
`));function X(n){return n instanceof x?n.source:Array.isArray(n)?n.reduce((e,r)=>e+X(r),""):n===void 0||n===!1?"":S(String(n)).replace(/[&<>"']/g,e=>`&#${e.charCodeAt(0)};`)}const a=(n,...e)=>new x(n.reduce((r,t,s)=>r+_(t)+X(e[s]),"")),nn=(n,e)=>new x(`<script type="application/json" id="${n}">${JSON.stringify(e).replaceAll("<","\\u003c")}<\/script>`);function C(n,e,r){const t=n.slice(e);return a`${r(n.slice(0,e))}${t.length>0&&a`<details>
      <summary>${(0,g.ZV)(t.length)} more</summary>
      ${r(t)}
    </details>`}`}const en=9,[w,T]=[360,140],[tn,G,I,O]=[8,w-8,18,T-20],rn=3,an={outside:["blockers","outside its limits"],warning:["warnings","past its warning level"],within:["passed","within its limits"],unlimited:["skipped","no limits"]},D=n=>Math.round(n*10)/10;function sn({points:n,band:e,warn_band:r},t,s){const o=Math.max(1,...n.map(({rows:d})=>d)),p=[e,r].flatMap(d=>[d?.min??0,d?.max??0]),l=Math.max(o,e?.min??0,...p.filter(d=>d<=o*rn)),h=d=>D(G-(n.length-1-d)/Math.max(1,n.length-1)*(G-tn)),i=d=>D(Math.max(I,O-d/l*(O-I))),c=(d,{min:f=0,max:y=1/0})=>f<=y&&a`<rect
      class="${d}"
      x="0"
      y="${i(y)}"
      width="${w}"
      height="${D(Math.max(1,i(f)-i(y)))}"
    />`,v={min:Math.max(e?.min??0,r?.min??0),max:Math.min(e?.max??1/0,r?.max??1/0)},$=n.map(({time:d,rows:f},y)=>{const M=y===n.length-1;return a`<circle
      class="${M?`now ${t}`:"then"}"
      cx="${h(y)}"
      cy="${i(f)}"
      r="${M?5:2.5}"
    >
      <title>${d.slice(0,10)} ${d.slice(11,16)} UTC: ${(0,g.B4)(f,"row")}</title>
    </circle>`});return a`<svg viewBox="0 0 ${w} ${T}" role="img" aria-label="${s}">
    ${r&&c("warns",e??{})}
    ${(e??r)&&c("allowed",v)}
    <path class="axis" d="M0 ${I}H${w}M0 ${O}H${w}" />
    <polyline points="${n.map(({rows:d},f)=>`${h(f)},${i(d)}`).join(" ")}" />
    ${$}
    <text x="0" y="${I-6}">${(0,g.ZV)(l)}</text>
    <text x="0" y="${T-4}">${n.length>1&&n[0]?.time.slice(0,10)}</text>
    <text x="${w}" y="${T-4}" text-anchor="end">this run</text>
  </svg>`}function on(n){const{dataset:e,points:r,band:t,warn_band:s}=n,[o,p]=an[(0,b.U1)(n)],l=(0,g.B4)(r.at(-1)?.rows??0,"row");return a`<figure class="card">
    <figcaption>
      <span class="name">${e}</span>
      <b>${l}</b>
      <span class="mark ${o}">${p}</span>
    </figcaption>
    ${sn(n,o,`${e}: ${l}, ${p}`)}
    <p class="quiet">
      ${t&&a`<span>Allowed: ${(0,b.r2)(t)}</span>`}
      ${s&&a`<span>No warning: ${(0,b.r2)(s)}</span>`}
    </p>
  </figure>`}const ln=({trends:n=[]})=>n.length>0&&a`<section id="row-counts">
    <h2>Row counts</h2>
    <p class="quiet">
      Accepted runs, then this one, on a scale from zero. The bands are this run's limits: green passes and
      amber warns.
    </p>
    ${C((0,b.e3)(n),en,e=>a`<div class="charts">${e.map(on)}</div>`)}
  </section>`;var V=m(49193),cn=m(72281),A=m(47753),dn=m(15232);const R=[["blockers","Blocker","Blockers"],["warnings","Warning","Warnings"],["overridden","Overridden","Overridden"],["ratcheted","Ratcheted","Ratcheted"],["skipped","Skipped","Skipped"],["passed","Passed","Passed"]],mn=n=>(0,dn.z)(R.map(([e])=>n[e])),hn={location:"name",identifier:"name",command:"command",symbols:"",text:""};function pn(n,e){const r=[""],t=i=>r.push(i)-1,s=(0,N.l)(i=>t(S(i))),o=i=>i?s(i):0,p=(0,b.$L)(n),l=(i,c)=>{const{subject:v,status:$,severity:d,kind:f,total:y,tags:M,source:Mn,location:Fn}=i,U=[c,o(i.engine),o(i.name),v?t(S(v)):0,o((0,A.eT)(i)),$==="pass"&&y===void 0?0:o((0,u.x5)(i)),o(i.owner),o((0,u.K9)(i))],E=(z,F,L,J)=>{F>0&&U.push(o(z),F,o(L),J?t(J):0)},Ln=(0,cn.DI)(i)?(0,b.vR)(e,Fn):void 0;for(const{label:z,text:F,type:L}of(0,b.TI)(i,p))E(z,o(F),hn[L??"text"],L==="location"?Ln:void 0);return E("As read",o(`${$}, severity ${d}, kind ${f}`)),E("Tags",o(M?.join(", "))),E("Result file",o(Mn),"name"),E("Id",t(S(i.check_id)),"name"),U},h=[];for(const[i,[c]]of R.entries())for(const v of n[c])h.push(l(v,i));return{texts:r,rows:h}}const gn=5e3,un=50;function fn(n,e){const r=(0,u.Gs)(e),t=(0,V.cH)(e).slice(0,gn),s=e.length-(0,V.Z4)(t),o=p=>a`<div class="card">
      <table>
        <thead>
          <tr>
            ${r.map(({title:l})=>a`<th>${l}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${p.map(({check:l})=>a`<tr>
                ${r.map(h=>a`<td>${h.formatCell(l)}</td>`)}
              </tr>`)}
        </tbody>
      </table>
    </div>`;return a`<h3>${n}: ${(0,g.ZV)(e.length)}</h3>
    ${t.length>0&&C(t,un,o)}
    ${s>0&&a`<p>${(0,u.Nl)(s)}</p>`}`}const P=(n,e,r,t,s)=>a`<label class="chip ${e}">
    <input
      type="radio"
      name="category"
      value="${n}"
      data-category="${e}"
      data-label="${t}"
    />
    ${r} <b>${(0,g.ZV)(s)}</b>
  </label>`,B=(n,e)=>a`<select name="${n}" aria-label="${e}">
    <option value="">Any ${n}</option>
  </select>`;function vn(n,e){const r=pn(n,e),t=s=>s==="blockers"||n[s].length>0;return a`<section id="checks">
    <h2>Checks</h2>
    <div id="plain">
      ${R.slice(0,4).map(([s,,o])=>t(s)&&fn(o,n[s]))}
      <p class="quiet">Search and the list of every check need JavaScript.</p>
    </div>
    <div id="explorer" hidden>
      <form id="filters" role="search" autocomplete="off">
        <div class="chips" role="radiogroup" aria-label="Status">
          ${P("","all","All","",r.rows.length)}
          ${R.map(([s,o,p],l)=>t(s)&&P(l,s,p,o,n[s].length))}
        </div>
        <input type="search" name="search" aria-label="Search" placeholder="Search (press /)" />
        ${[B("engine","Engine"),B("dataset","Dataset"),B("owner","Owner")]}
        <button type="button" id="clear">Clear</button>
      </form>
      <div class="card">
        <table id="list">
          <thead>
            <tr>
              <th>Status</th>
              <th>Engine</th>
              <th>Subject</th>
              <th>Check</th>
              <th class="number">Failures</th>
              <th>Owner</th>
              <th>Why</th>
            </tr>
          </thead>
          <tbody id="rows"></tbody>
        </table>
      </div>
      <p class="paging">
        <span id="showing" role="status"></span> <button type="button" id="more">Show more</button>
      </p>
    </div>
    ${nn("entries",r)}
  </section>`}var j=m(34677);const yn=15,bn={passes:"passed",fails:"blockers","did not run":"gap",none:"gap"};function xn(n=[]){return n.some(({status:e})=>e==="fail"||e==="warn")?"fails":n.some(({status:e})=>e==="pass")?"passes":n.length>0?"did not run":"none"}function wn(n){const e=Map.groupBy(mn(n),A.eT),r=Map.groupBy(n.datasets,({name:t})=>(0,A.Go)(t));return[...new Set([...e.keys(),...r.keys()])].filter(Boolean).map(t=>{const[s=[],o=[]]=[e.get(t),r.get(t)],p=Map.groupBy(s,j.J),l=j.Z.map(h=>xn(p.get(h)));return{name:s[0]?.dataset??o[0]?.name??t,rows:o.find(({rows:h})=>h!==void 0)?.rows,checks:s.length,statuses:l,missingKindCount:l.filter(h=>h==="none"||h==="did not run").length}}).sort((t,s)=>s.missingKindCount-t.missingKindCount||(0,g.n6)(t.name,s.name))}const $n=(0,N.l)(n=>a`<td><span class="mark ${bn[n]}">${n}</span></td>`),En=({name:n,rows:e,checks:r,statuses:t})=>a`<tr>
    <th scope="row" class="name">
      ${r>0?a`<a href="#checks" data-dataset="${(0,A.Go)(n)}">${n}</a>`:n}
    </th>
    <td class="number">${e!==void 0&&(0,g.ZV)(e)}</td>
    <td class="number">${(0,g.ZV)(r)}</td>
    ${t.map($n)}
  </tr>`,kn=n=>a`<div class="card">
    <table>
      <thead>
        <tr>
          <th>Dataset</th>
          <th class="number">Rows</th>
          <th class="number">Checks</th>
          ${j.Z.map(e=>a`<th>${e}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${n.map(En)}
      </tbody>
    </table>
  </div>`;function Sn(n){const e=wn(n),r=e.filter(({missingKindCount:t})=>t>0).length;return e.length>0&&a`<section id="coverage">
      <h2>The four basic checks</h2>
      <p class="quiet">
        ${r===0?"Every dataset in this run has all four.":`${(0,g.ZV)(r)} of ${(0,g.B4)(e.length,"dataset")} ${r===1?"lacks":"lack"} at least one. Datasets that lack the most are listed first.`}
      </p>
      ${C(e,yn,kn)}
    </section>`}var K=m(74472),Cn=m(51727);const Tn=10,In=["default-src 'none'",`script-src '${k().scriptHash}'`,`style-src '${k().styleHash}'`,"img-src data:","base-uri 'none'","form-action 'none'","require-trusted-types-for 'script'"].join("; "),H=(n,e,r)=>r.length>0&&a`<section id="${n}">
    <h2>${e}</h2>
    ${C(r,Tn,t=>a`<ul>
          ${t.map(s=>a`<li>${s}</li>`)}
        </ul>`)}
  </section>`;function An(n){const[e,...r]=(0,K.S0)(n.blockers),t=new x(`
  `);return e!==void 0&&a`<section id="expected-changes">
      <h2>Expected changes</h2>
      <p>${(0,K.I2)(n)}</p>
      <pre class="card">${[e,r.map(s=>[t,s])]}</pre>
    </section>`}function Rn(n,{runUrl:e,filesUrl:r}={}){const t=[...(0,u.FO)(n),...(0,u.yv)(n)].map(c=>a`${c}`),s=(0,Cn.rX)(n).map(c=>a`${c}`),o=n.sources.map(c=>a`<span class="name">${c.file}</span> <span class="quiet">${(0,u.B6)(c)}</span>`),p=[["checks","Checks",vn(n,r)],["expected-changes","Expected changes",An(n)],["changes","Changes",H("changes","Changes",s)],["notes","Notes",H("notes","Notes",t)],["row-counts","Row counts",ln(n)],["coverage","Basic checks",Sn(n)],["files","Files",H("files","Files",o)]],l=(0,u._n)(n),h=[(0,g.B4)(n.blocker_count,"blocker"),(0,g.B4)(n.warning_count,"warning"),...(0,u.QC)(n),...l?[`commit ${l}`]:[]];return`${a`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${In}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="referrer" content="no-referrer" />
        <title>${(0,u.QG)(n)}</title>
        <link rel="icon" href="data:," />
        ${new x(`<style>${k().style}</style>`)}
      </head>
      <body>
        <header class="${n.verdict==="go"?"passed":"blockers"}">
          <h1>${(0,u.QG)(n)}</h1>
          <p>${h.join(" \xB7 ")}</p>
          <nav aria-label="Sections">
            ${p.map(([c,v,$])=>$&&a`<a href="#${c}">${v}</a>`)}
            ${e&&a`<a href="${e}">Workflow run</a>`}
          </nav>
        </header>
        <main>
          ${(0,u.gE)(n).map(c=>a`<p class="alert warnings">${c}</p>`)}
          ${p.map(([,,c])=>c)}
        </main>
        ${new x(`<script type="module">${k().script}<\/script>`)}
      </body>
    </html>`.source}
`}}),94493:(W=>{W.exports={script:`/** Rows are rendered in pages, so rendering time does not depend on the number of checks. */ const PAGE_SIZE = 25;
/** Filter value for checks without the field. Sanitized values never start with a space. */ const NO_VALUE = ' none';
const FILTER_FIELDS = [
    'engine',
    'dataset',
    'owner'
];
const getElement = (id)=>document.getElementById(id);
const form = getElement('filters');
const getFormField = (name)=>form.elements.namedItem(name);
const categoryInputs = new Map([
    ...form.querySelectorAll('[type=radio]')
].map((input)=>[
        input.value,
        input
    ]));
const { texts, rows: entryRows } = JSON.parse(getElement('entries').textContent);
function decodeEntry([categoryIndex, ...textIndexes]) {
    const [engine, name, subject, dataset, failures, owner, reason, ...detailTexts] = textIndexes.map((index)=>texts[index] || undefined);
    const details = [];
    while(detailTexts.length > 0)details.push(detailTexts.splice(0, 4));
    return {
        categoryIndex,
        engine,
        name,
        subject,
        dataset,
        failures,
        owner,
        reason,
        details
    };
}
const entries = entryRows.map(decodeEntry);
const formatNumber = (value)=>value.toLocaleString('en');
let matchingEntries = entries;
let renderedCount = 0;
/** String children become text nodes, never markup. */ function createElement(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children.filter((child)=>child !== undefined));
    return element;
}
/** Inserts a line break opportunity after each dot and underscore. */ const insertWordBreaks = (name = '')=>name.split(/(?<=[._])/).flatMap((part)=>[
            part,
            createElement('wbr', '')
        ]);
function renderDetail([label, text, className, url]) {
    const content = url ? Object.assign(createElement('a', '', text), {
        href: url
    }) : text;
    return [
        createElement('dt', '', label),
        createElement('dd', '', createElement(className ? 'code' : 'span', className ?? '', content))
    ];
}
function renderRow(entry) {
    const { category = '', label } = categoryInputs.get(String(entry.categoryIndex))?.dataset ?? {};
    const toggle = createElement('button', \`mark \${category}\`, label);
    toggle.ariaExpanded = 'false';
    toggle.ariaLabel = [
        label,
        entry.name,
        entry.subject
    ].filter(Boolean).join(', ');
    const summary = createElement('tr', 'check', createElement('td', '', toggle), createElement('td', '', entry.engine), createElement('td', 'name', ...insertWordBreaks(entry.subject)), createElement('td', '', ...insertWordBreaks(entry.name)), createElement('td', 'number', entry.failures), createElement('td', '', entry.owner), createElement('td', '', entry.reason));
    summary.addEventListener('click', ({ target })=>{
        // Ignore the click that ends a text selection.
        if (target !== toggle && !getSelection()?.isCollapsed) return;
        const wasOpen = toggle.ariaExpanded === 'true';
        toggle.ariaExpanded = String(!wasOpen);
        if (wasOpen) return summary.nextElementSibling?.remove();
        const cell = createElement('td', '', createElement('dl', '', ...entry.details.flatMap(renderDetail)));
        summary.after(createElement('tr', 'details', Object.assign(cell, {
            colSpan: summary.cells.length
        })));
    });
    return summary;
}
function renderMoreRows(rowCount) {
    const rows = matchingEntries.slice(renderedCount, renderedCount + rowCount).map(renderRow);
    getElement('rows').append(...rows);
    renderedCount += rows.length;
    getElement('showing').textContent = matchingEntries.length === 0 ? 'No check matches.' : \`Showing \${formatNumber(renderedCount)} of \${formatNumber(matchingEntries.length)}\`;
    getElement('more').hidden = renderedCount === matchingEntries.length;
    return rows;
}
const searchTexts = new Map();
function getSearchText(entry) {
    const cachedText = searchTexts.get(entry);
    if (cachedText !== undefined) return cachedText;
    const { engine, name, subject, owner, reason, details } = entry;
    const text = [
        engine,
        name,
        subject,
        owner,
        reason,
        ...details.map(([, text])=>text)
    ].join('\\n').toLowerCase();
    searchTexts.set(entry, text);
    return text;
}
/** Applies the filters, and updates each category's count of the checks that match the other filters. */ function applyFilters() {
    const words = getFormField('search').value.toLowerCase().split(/\\s+/).filter(Boolean);
    const activeFilters = FILTER_FIELDS.map((name)=>[
            name,
            getFormField(name).value
        ]).filter(([, value])=>value);
    const filteredEntries = entries.filter((entry)=>activeFilters.every(([name, value])=>(entry[name] ?? NO_VALUE) === value) && words.every((word)=>getSearchText(entry).includes(word)));
    for (const [value, input] of categoryInputs){
        const categoryEntries = value === '' ? filteredEntries : filteredEntries.filter(({ categoryIndex })=>categoryIndex === Number(value));
        input.nextElementSibling?.replaceChildren(formatNumber(categoryEntries.length));
        if (input.checked) matchingEntries = categoryEntries;
    }
    renderedCount = 0;
    getElement('rows').replaceChildren();
    renderMoreRows(PAGE_SIZE);
}
function filterByDataset(dataset) {
    form.reset();
    getFormField('dataset').value = dataset;
    applyFilters();
}
for (const name of FILTER_FIELDS){
    for (const value of [
        ...new Set(entries.map((entry)=>entry[name] ?? NO_VALUE))
    ].sort())getFormField(name).append(new Option(value === NO_VALUE ? \`No \${name}\` : value, value));
}
categoryInputs.get('')?.setAttribute('checked', '');
form.addEventListener('input', applyFilters);
form.addEventListener('submit', (event)=>event.preventDefault());
getElement('clear').addEventListener('click', ()=>filterByDataset(''));
getElement('more').addEventListener('click', ()=>renderMoreRows(PAGE_SIZE * 4)[0]?.querySelector('button')?.focus());
document.addEventListener('click', ({ target })=>{
    const dataset = target.dataset.dataset;
    if (dataset !== undefined) filterByDataset(dataset);
});
document.addEventListener('keydown', (event)=>{
    const target = event.target;
    const checkRow = target.closest('.check');
    if (event.key === '/' && target !== getFormField('search') && !event.ctrlKey && !event.metaKey) {
        getFormField('search').focus();
    } else if (checkRow && (event.key === 'ArrowDown' || event.key === 'ArrowUp')) {
        const toggles = [
            ...getElement('rows').querySelectorAll('.check button')
        ];
        toggles[toggles.indexOf(target) + (event.key === 'ArrowDown' ? 1 : -1)]?.focus();
    } else return;
    event.preventDefault();
});
applyFilters();
getElement('plain').remove();
getElement('explorer').hidden = false;
// Runs in the browser. scripts/generate.ts embeds it without bundling, so it can import only types.
export { };
`,scriptHash:"sha256-RpkvZQJSosR87I6dD80RIH9YfOxohWsvuv/p1xLvAbg=",style:`:root {
  color-scheme: light dark;
  --page: #f6f7f9;
  --card: #fff;
  --text: #1b1f27;
  --quiet: #59626f;
  --line: #dde1e7;
  --link: #0a5cc7;
  --red: #c01c28;
  --amber: #8a5a00;
  --amber-fill: #e8a800;
  --green: #15703a;
  --violet: #6f42c1;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'Liberation Mono', monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217;
    --card: #181c23;
    --text: #e6e9ee;
    --quiet: #9aa4b2;
    --line: #2d333d;
    --link: #74b0ff;
    --red: #ff8585;
    --amber: #e6b450;
    --green: #5fd08a;
    --violet: #c0a3ff;
  }
}

.blockers {
  --tone: var(--red);
}
.warnings {
  --tone: var(--amber);
}
.overridden,
.ratcheted {
  --tone: var(--violet);
}
.passed {
  --tone: var(--green);
}
.skipped,
.gap {
  --tone: var(--quiet);
}
.all {
  --tone: var(--text);
}

* {
  box-sizing: border-box;
}
[hidden] {
  display: none !important;
}
:focus-visible,
.chip:has(:focus-visible) {
  outline: 2px solid var(--link);
  outline-offset: 2px;
}
body {
  max-width: 84rem;
  margin: 0 auto;
  padding: 1.5rem clamp(0.75rem, 3vw, 2rem) 4rem;
  background: var(--page);
  color: var(--text);
  font:
    0.875rem/1.5 Inter,
    system-ui,
    sans-serif;
  overflow-wrap: break-word;
}
a {
  color: var(--link);
  text-decoration: none;
}
a:hover {
  text-decoration: underline;
}
h1 {
  margin: 0;
  color: var(--tone);
  font-size: 1.5rem;
  letter-spacing: -0.01em;
}
h2 {
  margin: 2rem 0 0.5rem;
  font-size: 1.125rem;
}
p,
ul {
  margin: 0.5rem 0;
}
ul {
  padding-left: 1.25rem;
}
summary {
  margin: 0.5rem 0;
  color: var(--link);
  cursor: pointer;
}
code,
.name {
  font-family: var(--mono);
  font-size: 0.8125rem;
}
.quiet {
  color: var(--quiet);
}

header,
.alert {
  padding: 1rem 1.25rem;
  border: 1px solid color-mix(in srgb, var(--tone) 35%, var(--card));
  border-radius: 8px;
  background: color-mix(in srgb, var(--tone) 7%, var(--card));
}
header {
  display: grid;
  grid-template-columns: 1fr auto;
  align-items: center;
  column-gap: 2rem;
}
header p {
  grid-row: 2;
  margin: 0;
}
nav {
  display: flex;
  flex-wrap: wrap;
  grid-row: span 2;
  gap: 0 1.25rem;
}
.alert {
  margin-top: 1rem;
  padding-block: 0.625rem;
}

form,
.chips,
.paging {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.5rem;
}
form {
  margin-bottom: 0.75rem;
}
.chips {
  width: 100%;
}
.chip,
form > :not(.chips),
#more {
  height: 2rem;
  padding: 0 0.75rem;
  border: 1px solid var(--line);
  border-radius: 6px;
  background: var(--card);
  color: inherit;
  font: inherit;
}
.chip {
  position: relative;
  display: flex;
  align-items: center;
  gap: 0.4rem;
  border-radius: 1rem;
}
.chip,
button,
.check {
  cursor: pointer;
}
.chip input {
  position: absolute;
  opacity: 0;
}
.chip b {
  color: var(--tone);
}
.chip:has(:checked) {
  border-color: var(--tone);
  box-shadow: inset 0 0 0 1px var(--tone);
  background: color-mix(in srgb, var(--tone) 8%, var(--card));
}
[type='search'] {
  flex: 1 1 14rem;
}
select {
  width: 11rem;
}
.paging {
  gap: 1rem;
  color: var(--quiet);
}

.card {
  overflow-x: auto;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: var(--card);
}
table {
  width: 100%;
  min-width: 50rem;
  border-collapse: collapse;
  table-layout: fixed;
}
th,
td {
  padding: 0.5rem 0.75rem;
  text-align: left;
  vertical-align: baseline;
}
thead th {
  color: var(--quiet);
  font-size: 0.75rem;
  font-weight: 600;
}
thead th::first-letter {
  text-transform: uppercase;
}
tbody th {
  font-weight: normal;
}
tbody tr {
  border-top: 1px solid var(--line);
}
.number {
  font-variant-numeric: tabular-nums;
  text-align: right;
}
#list th:nth-child(1) {
  width: 8.25rem;
}
#list th:nth-child(2) {
  width: 5rem;
}
#list th:nth-child(3) {
  width: 17%;
}
#list th:nth-child(4) {
  width: 23%;
}
#list th:nth-child(5) {
  width: 8%;
}
#list th:nth-child(6) {
  width: 11.5%;
}
#plain table {
  table-layout: auto;
}
#coverage th:first-child {
  width: 32%;
}
#coverage :is(th, td):nth-child(4) {
  padding-left: 2rem;
}
.check:hover,
.check:has([aria-expanded='true']),
.details {
  background: color-mix(in srgb, var(--text) 3%, var(--card));
}
.mark {
  padding: 0.1rem 0.55rem;
  border: 1px solid transparent;
  border-radius: 1rem;
  background: color-mix(in srgb, var(--tone) 11%, var(--card));
  color: var(--tone);
  font: inherit;
  font-size: 0.75rem;
  font-weight: 600;
  white-space: nowrap;
}
.mark.gap {
  border: 1px dashed var(--tone);
  background: none;
}
button.mark::before {
  content: '';
  display: inline-block;
  width: 0.4em;
  height: 0.4em;
  margin: 0 0.55em 0.15em 0;
  border: solid;
  border-width: 0 1.5px 1.5px 0;
  rotate: -45deg;
}
button[aria-expanded='true']::before {
  rotate: 45deg;
}
tr.details {
  border-top: 0;
}
dl {
  display: grid;
  grid-template-columns: 7.25rem minmax(0, 1fr);
  gap: 0.25rem 1rem;
  margin: 0 0 0.5rem;
}
dt {
  color: var(--quiet);
}
dd {
  margin: 0;
}
pre.card {
  padding: 1rem;
  overflow-x: auto;
}

.command {
  padding: 0.15rem 0.4rem;
  border: 1px solid var(--line);
  border-radius: 4px;
  background: var(--card);
  user-select: all;
}

.charts {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr));
  gap: 1rem;
}
figure {
  margin: 0;
  padding: 0.75rem 1rem 0.25rem;
}
figcaption,
figure p {
  display: flex;
  flex-wrap: wrap;
  align-items: baseline;
  gap: 0 0.75rem;
}
figcaption .name {
  min-width: 0;
}
figcaption .mark {
  margin-left: auto;
}
figure p {
  font-size: 0.75rem;
}
svg {
  display: block;
  margin-top: 0.5rem;
  overflow: visible;
}
svg text {
  fill: var(--quiet);
  font-size: 10px;
}
polyline {
  fill: none;
  stroke: var(--text);
  stroke-width: 1.25;
  stroke-linejoin: round;
}
.axis {
  stroke: var(--line);
}
.allowed {
  fill: color-mix(in srgb, var(--green) 16%, var(--card));
}
.warns {
  fill: color-mix(in srgb, var(--amber-fill) 16%, var(--card));
}
.then {
  fill: var(--text);
  stroke: transparent;
  stroke-width: 8;
}
.now {
  fill: var(--tone);
  stroke: var(--card);
  stroke-width: 1.5;
}

@media (max-width: 56rem) {
  header {
    display: block;
  }
  nav {
    margin-top: 0.5rem;
  }
  select {
    flex: 1 1 7rem;
    width: 0;
  }
  #list {
    min-width: 0;
  }
  #list thead {
    display: none;
  }
  #list :is(tbody, .details, .details td) {
    display: block;
  }
  .check {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0.125rem 0.75rem;
    padding: 0.5rem 0.75rem;
  }
  .check:first-child {
    border-top: 0;
  }
  .check td {
    min-width: 0;
    padding: 0;
  }
  .check td:empty {
    display: none;
  }
  .check td:is(:nth-child(4), :last-child) {
    width: 100%;
  }
}
@media print {
  form,
  nav,
  #more {
    display: none;
  }
}
`,styleHash:"sha256-2nere1qcRplbZHYxMGzyKe11qeHW130zsUEWAVwKEs0="}})};
