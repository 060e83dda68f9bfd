/* Built from web/src/report by `npm run report`. Do not edit. */
"use strict";(()=>{var O=e=>e.filter(t=>!!t);function l(e,t={},...i){let n=Object.assign(document.createElement(e),t);return n.append(...O(
i)),n}function f(e,t={},...i){let n=document.createElementNS("http://www.w3.org/2000/svg",e);for(let[o,s]of Object.entries(
t))n.setAttribute(o,String(s));return n.append(...O(i)),n}var h=(e,...t)=>l("div",{className:e},...t),w=(e,t,i="")=>l("b\
utton",{type:"button",onclick:t,className:i},e);function m(e,...t){e.replaceChildren(...O(t))}function E(e,t){e.textContent!==
t&&(e.textContent=t)}var v=(e,t)=>`${e.toLocaleString("en")} ${t}${e===1?"":"s"}`,T=new Intl.Collator("en",{numeric:!0}).compare;function V(e,t=4){
let i=e.length-t;return e.slice(0,t).join(", ")+(i>0?` and ${i} more`:"")}function ct(e,t,i){return e===void 0||t===void 0?+(e===void 0)-+(t===void 0):i*(typeof e=="number"&&typeof t=="number"?e-
t:T(`${e}`,`${t}`))}function A(e,t){let i=l("tbody",{},...t.map(([,o])=>o)),n=e.map(([o,s])=>{let a=l("th",{scope:"col"});
if(!s)return a;let p=()=>{let r=a.ariaSort==="ascending"?-1:1;for(let c of n)c.ariaSort=null;a.ariaSort=r>0?"ascending":
"descending",i.append(...t.toSorted(([c],[d])=>ct(s(c),s(d),r)).map(([,c])=>c))};return a.append(w(o,p,"plain")),a});return l(
"table",{},l("thead",{},l("tr",{},...n)),i)}var dt=["compromise","slip","note"],ht=[["Net",e=>e.name],["Role",e=>e.role],["Track (mm)",e=>Math.round(e.length_mm)],[
"Vias",e=>e.vias],["A",e=>e.supply?.current_a],["m\u03A9",e=>e.supply?.resistance_mohm],["Drop (mV)",e=>e.supply?.drop_mv],
["Neck (A)",e=>e.supply?.bottleneck?.capacity_a]],mt=[["Topic",e=>e.topic.replaceAll("_"," ")],["Of",e=>e.subject],["Val\
ue",e=>e.value],["Against",e=>e.reference??void 0],["Unit",e=>e.unit]];function D(e,t,i,n,...o){let s=l("summary",{},l("\
span",{className:i},e),l("small",{},`${t}`));return l("details",{open:n},s,...o)}function ut({report:e,traits:t},i){let n=new Map;
return e.remarks.forEach((o,s)=>{let[a,p]=t[s]??["note","note"],r=a==="slip"?`likely slip: ${p}`:p,c=n.get(r)??{weight:a,
items:[]},d=l("button",{className:"remark",disabled:!(o.at||o.net),onclick:()=>i(o)},o.text,o.guess&&l("small",{},`Rests\
 on a guess: ${o.guess}`),o.remedy&&l("small",{className:"remedy"},o.remedy));c.items.push(d),n.set(r,c)}),[...n].map(([
o,{weight:s,items:a}])=>{let p=dt.includes(s)&&a.length>3;return D(o,a.length,`weight-${s}`,!p,...a)})}function K(e,t,i,n){
let o=s=>{let a=t.map(([,r])=>l("td",{},`${r(s)??""}`));return[s,l("tr",{tabIndex:0,onclick:()=>n(s),onkeydown:({key:r})=>{
r==="Enter"&&n(s)}},...a)]};return i.length>0&&D(e,i.length,"",!1,h("scroll",A(t,i.map(o))))}function Y(e,t){let{remarks:i,
nets:n,measures:o,error:s}=e.report,a=n.toSorted((p,r)=>(r.supply?.drop_mv??-1)-(p.supply?.drop_mv??-1));return h("findi\
ngs",i.length===0&&!s&&l("p",{className:"faint"},"There is nothing to remark on."),...ut(e,t),K("Nets",ht,a,p=>t({net:p.
name})),K("Figures",mt,o,t))}var G=["failed","unfinished","finished"],X=[["Connections",({report:e})=>e.connections,0],["Open",({counts:e})=>e[0],0],
["Problems",({counts:e})=>e[1],0],["Findings",({counts:e})=>e[2],0],["Compromises",({counts:e})=>e[3],0],["Length (mm)",
({report:e})=>e.length_mm,0],["Vias",({report:e})=>e.vias,0],["Time (s)",({report:e})=>e.seconds,2]],S=e=>G.indexOf(e),ft=e=>l(
"img",{src:`data:image/png;base64,${e.thumbnail}`,alt:"",loading:"lazy"}),L=class{constructor(t,i){this.row=t;this.href=
i;this.draw()}row;href;node=l("tr");update(t){let i=["art","state","note","entry"].every(n=>t[n]===this.row[n]);this.row=
t,i||this.draw()}draw(){let{href:t}=this,{name:i,art:n,state:o,note:s,entry:a}=this.row;m(this.node,l("td",{},n&&l("a",{
href:t,tabIndex:-1,ariaHidden:"true"},ft(n))),l("td",{},l("a",{href:t},i),l("small",{},s)),l("td",{className:G.includes(
o)?o:"faint"},o),...X.map(([,p,r])=>l("td",{},a&&p(a).toFixed(r))))}};function j(e){let t=X.map(([o,s])=>[o,({row:a})=>a.
entry&&s(a.entry)]),i=A([[""],["Board",({row:o})=>o.name],["Verdict",({row:o})=>S(o.state)],...t],e.map(o=>[o,o.node])),
n=l("input",{type:"search",placeholder:"Filter by name",ariaLabel:"Filter by name"});return n.oninput=()=>{for(let{row:o,
node:s}of e)s.hidden=!o.name.toLowerCase().includes(n.value.toLowerCase())},h("boards",n,i)}function U({report:e,counts:[t,i]}){if(e.verdict==="failed")return"Failed";let o=[t>0&&`${v(t,"connection")} open`,i>0&&
v(i,"problem")].filter(Boolean).join(", ")||"Finished";return e.cut_short?`${o} (cut short)`:o}function W({report:e,counts:[
t]}){if(e.error)return e.error;let i=Math.max(0,e.connections-t);return i+t+e.length_mm+e.vias===0?"There was nothing to\
 route.":[`${i} of ${v(i+t,"connection")}`,`${e.length_mm.toFixed(0)} mm`,v(e.vias,"via"),e.lifted>0&&`${v(e.lifted,"old\
 item")} lifted`,`${e.seconds.toFixed(e.seconds<10?2:0)} s`].flatMap(o=>o?[o.replaceAll(" ","\xA0")]:[]).join(" \xB7 ")}var M=class{constructor(t,i,n){this.sheet=i;this.onDraw=n;new ResizeObserver(()=>{t.clientWidth===0||t.clientHeight===0||
(this.size={width:t.clientWidth,height:t.clientHeight},this.isFitted?this.fit():this.draw())}).observe(t)}sheet;onDraw;view={
x:0,y:0,scale:1};drawn=this.view;drawnAt=0;whole=[0,0,1,1];size={width:0,height:0};isFitted=!0;timer=0;setWhole(t){this.
whole=t}fit(){this.frame(this.whole),this.isFitted=!0}frame(t){this.view={x:t[0],y:t[1],scale:this.scaleFor(t)},this.isFitted=
!1,this.draw()}pan(t,i){let{x:n,y:o,scale:s}=this.view;this.follow({x:n-t/s,y:o-i/s,scale:s})}zoom(t,i=0,n=0){let{x:o,y:s,
scale:a}=this.view,p=Math.min(2,Math.max(this.scaleFor(this.whole)/4,a*t)),r=1/a-1/p;this.follow({x:o+i*r,y:s+n*r,scale:p})}draw(){
if(clearTimeout(this.timer),this.size.width===0)return;let{x:t,y:i,scale:n}=this.view;[this.drawn,this.drawnAt]=[this.view,
performance.now()],this.sheet.style.transform="",this.onDraw([t,i,this.size.width*2/n,this.size.height*2/n],n)}scaleFor([
,,t,i]){return Math.min(this.size.width/t,this.size.height/i)*.92}follow(t){[this.view,this.isFitted]=[t,!1];let[i,n]=[(this.
drawn.x-t.x)*t.scale,(this.drawn.y-t.y)*t.scale],o=t.scale/this.drawn.scale;this.sheet.style.transform=`translate(${i}px\
, ${n}px) scale(${o})`;let s=(o*2-1)/2,a=Math.abs(i)>s*this.size.width||Math.abs(n)>s*this.size.height;clearTimeout(this.
timer),a&&performance.now()-this.drawnAt>400?this.draw():this.timer=window.setTimeout(()=>this.draw(),140)}};function q(e,t,i){let n=new Map,o=0,s=(r,c,d)=>{let{left:u,top:g,width:b,height:y}=e.getBoundingClientRect();t.zoom(r,c-
u-b/2,d-g-y/2)},a=r=>{r.preventDefault();let c=r.deltaMode===WheelEvent.DOM_DELTA_PIXEL?r.deltaY:r.deltaY*33,d=Math.max(
-150,Math.min(150,c*(r.ctrlKey?5:1)));s(Math.exp(-d/500),r.clientX,r.clientY)};e.addEventListener("wheel",a,{passive:!1}),
e.onpointerdown=r=>{o=n.size===0&&r.button===0?0:6,n.set(r.pointerId,r),e.setPointerCapture(r.pointerId)},e.onpointermove=
r=>{let c=n.get(r.pointerId);if(!c)return;n.set(r.pointerId,r);let[d,u]=[r.clientX-c.clientX,r.clientY-c.clientY];o+=Math.
hypot(d,u);let g=[...n.values()].find(y=>y!==r);if(!g)return t.pan(d,u);let b=y=>Math.hypot(y.clientX-g.clientX,y.clientY-
g.clientY)||1;t.pan(d/2,u/2),s(b(r)/b(c),(r.clientX+g.clientX)/2,(r.clientY+g.clientY)/2)},e.onpointerup=r=>{n.delete(r.
pointerId)&&o<6&&i(r)},e.onpointercancel=r=>n.delete(r.pointerId);let p={ArrowLeft:()=>t.pan(80,0),ArrowRight:()=>t.pan(
-80,0),ArrowUp:()=>t.pan(0,80),ArrowDown:()=>t.pan(0,-80),"+":()=>t.zoom(1.5),"=":()=>t.zoom(1.5),"-":()=>t.zoom(1/1.5),
Home:()=>t.fit(),0:()=>t.fit()};e.onkeydown=r=>{let c=p[r.key];!c||r.ctrlKey||r.metaKey||r.altKey||(r.preventDefault(),c())}}var[gt,yt]=[7,14],wt=700,bt=.66;function Z(e,t,i,n){let o=(a,[p,r,c,d],u,g)=>{let[b,y]=[Math.max(c,d),Math.min(c,d)],z=Math.
max(g,Math.min(y*.75,b/(a.length*bt+.3)));if(!(Math.abs(p-i[0])<i[2]/2&&Math.abs(r-i[1])<i[3]/2)||z*n<gt)return[];let H=Math.
min(z,yt/n),pt=`translate(${p} ${r}) rotate(${d>1.3*c?-90:0})`;return[f("text",{class:u,transform:pt,"font-size":H,"stro\
ke-width":H/4},a)]};return[...e.pads.flatMap(([,a,p,r])=>{let c=a===null?void 0:e.nets[a];return!c||!(r&t)||c.startsWith(
"unconnected-")?[]:o(c.slice(c.lastIndexOf("/")+1),p,"net-name",0)}),...e.parts.flatMap(([a,p])=>o(a,p,"part-name",wt))]}var vt=26,J=e=>new DOMParser().parseFromString(e,"image/svg+xml").documentElement,P=e=>[...e.querySelectorAll(":scope > \
g")],x=e=>Number(e.getAttribute("data-net")??-1);async function $(e){let t=Uint8Array.from(atob(e),i=>i.charCodeAt(0));return J(
await new Response(new Blob([t]).stream().pipeThrough(new DecompressionStream("gzip"))).text())}function Q(e){let[t=0,i=0,
n=1,o=1]=(e.getAttribute("viewBox")??"").split(" ").map(Number);return[t+n/2,i+o/2,n,o]}var B=class{board=f("g",{class:"\
copper"});drop=f("g",{class:"drop"});live=f("g",{class:"copper live"});names=f("g",{class:"names"});marker=f("circle",{class:"\
marker"});planes=[f("svg",{},this.board,this.drop),f("svg",{},this.live,this.names)];sheet=h("sheet",...this.planes);art;shown={
layerBits:-1,fills:!0,names:!0};setBoard(t,i){this.art=t,m(this.board,...P(i)),this.showLayers(this.shown)}draw(t,i){let[
n,o,s,a]=t,p=`${n-s/2} ${o-a/2} ${s} ${a}`;for(let r of this.planes)r.setAttribute("viewBox",p);this.marker.setAttribute(
"r",`${vt/i}`),m(this.names,...this.art&&this.shown.names?Z(this.art,this.shown.layerBits,t,i):[])}showLayers(t){this.shown=
t;for(let i of this.sheet.querySelectorAll("[data-layer]")){let n=t.layerBits&1<<Number(i.dataset.layer)&&(t.fills||!i.matches(
".fill"));i.style.display=n?"":"none"}}light(t){this.board.classList.toggle("picked",t.length>0);for(let i of this.board.
querySelectorAll("[data-net]"))i.classList.toggle("lit",t.includes(x(i)))}mark(t){this.marker.remove(),t&&(this.marker.setAttribute(
"cx",`${t[0]}`),this.marker.setAttribute("cy",`${t[1]}`),this.names.after(this.marker))}showDrop(t,i){this.board.classList.
toggle("dropped",!!i);let n=s=>{let a=`fill-${s.parentElement?.dataset.layer}`;return f("clipPath",{id:a},f("path",{d:s.
getAttribute("d")??""}))},o=[...this.board.querySelectorAll(`.fill > [data-net="${t}"]`)];m(this.drop,...i?[...P(i),...o.
map(n)]:[]),this.showLayers(this.shown)}showFrame(t,i){m(this.live,...t?P(J(t)):[]);let n=new Set([...this.live.querySelectorAll(
"[data-net]")].map(x));for(let o of this.board.querySelectorAll(".ratsnest > path"))o.classList.toggle("gone",n.has(x(o)));
for(let o of this.board.querySelectorAll(":is(.track, .via) > path"))o.classList.toggle("gone",!!t&&i.includes(x(o)));this.
showLayers(this.shown)}netAt(t,i,n){let o=s=>[0,1,2,3,4,5,6,7].map(a=>[s,a*Math.PI/4]);for(let[s,a]of[[0,0],...n?[...o(n/
2),...o(n)]:[]]){let p=document.elementFromPoint(t+s*Math.cos(a),i+s*Math.sin(a));if(p&&this.board.contains(p)&&x(p)>=0)
return x(p)}}};function tt(e,t){let{current_a:i,guess:n,source:o,load:s,resistance_mohm:a,drop_mv:p,bottleneck:r}=e,c=l("i");c.style.background=
`linear-gradient(to right, ${t})`;let d=`${a} m\u03A9 from ${o} to ${s}, at ${n?"a guessed ":""}${i} A.`,u=r&&` Ringed: ${r.
current_a} A in ${r.text}, which carries ${r.capacity_a} A.`;return h("scale",h("row","0",c,`${p} mV`),l("small",{},d,u))}var N=class{label="Find a net or part";input=l("input",{type:"search",placeholder:this.label,ariaLabel:this.label});choices=l(
"datalist",{id:"findable"});root=l("form",{role:"search"},this.input,this.choices);all=[];constructor(t){let i=()=>{let[
n,o]=[this.input.value,this.input.value.trim().toLowerCase()];if(!o)return;let a=[r=>r===o,r=>r.includes(o)].flatMap(r=>this.
all.filter(({name:c})=>r(c.toLowerCase()))),p=a.find(({name:r})=>r===n)??a[0];if(p)return t(p);this.input.setCustomValidity(
"No net or part has that name."),this.input.reportValidity()};this.input.setAttribute("list",this.choices.id),this.input.
oninput=n=>{this.input.setCustomValidity(""),(!(n instanceof InputEvent)||n.inputType==="insertReplacementText")&&i()},this.
root.onsubmit=n=>{n.preventDefault(),i()}}setBoard({nets:t,parts:i}){this.all=[...t.map(n=>({name:n})),...i.map(([n,o])=>({
name:n,box:o}))],this.all.sort((n,o)=>T(n.name,o.name)),this.input.value="",m(this.choices,...this.all.map(({name:n,box:o})=>new Option(
o?"part":"net",n)))}};var I=()=>l("input",{type:"checkbox",checked:!0}),F=(e,t)=>l("label",{className:"chip"},e,t),C=class{root=h("switches");layers=[];fills=I();names=I();setLayers(t){
this.layers=[];let i=t.map(([n,o])=>{let s=I();return s.style.setProperty("--tint",o),this.layers.push(s),F(s,n)});m(this.
root,...i,F(this.fills,"Fills"),F(this.names,"Names"))}get shown(){return{layerBits:this.layers.reduce((i,n,o)=>i|Number(
n.checked)<<o,0),fills:this.fills.checked,names:this.names.checked}}};var xt=14e3,[kt,Et]=[6,14],Tt="The board. Arrow keys pan, plus and minus zoom, and Home shows all.";function At(e){let t=a=>{
let p=e.flatMap(d=>[-.5,.5].map(u=>d[a]+u*d[a?3:2])),[r,c]=[p.reduce((d,u)=>Math.min(d,u)),p.reduce((d,u)=>Math.max(d,u))];
return[(r+c)/2,Math.max(xt,(c-r)*1.4)]},[[i,n],[o,s]]=[t(0),t(1)];return[i,o,n,s]}var _=class{corner=h("corner");pickActions=h(
"row");root;picked=[];onPick=()=>{};picture=new B;stage=l("div",{className:"stage",tabIndex:0,role:"img",ariaLabel:Tt});camera=new M(
this.stage,this.picture.sheet,(t,i)=>this.picture.draw(t,i));switches=new C;search=new N(({name:t,box:i})=>i?this.showPart(
i):this.jump({net:t}));drops=l("select",{ariaLabel:"Voltage drop"});pickedNames=l("strong");legend=h("legend");pickBar=h(
"pick-bar");tip=h("tip");art;entry;wanted;isOtherBoard=!0;constructor(){let{camera:t,stage:i,picture:n,switches:o}=this,
s=(c,d)=>Object.assign(c,{ariaLabel:d}),a=h("zoom joined",s(w("\u2212",()=>t.zoom(1/1.5)),"Zoom out"),w("Fit",()=>t.fit()),
s(w("+",()=>t.zoom(1.5)),"Zoom in")),p=s(w("\xD7",()=>this.pick([]),"plain close"),"Pick no net");this.pickBar.append(h(
"row",this.pickedNames,this.pickActions),p,this.legend),i.append(n.sheet,this.tip);let r=h("tools",this.search.root,o.root,
this.drops);this.root=h("viewer",r,h("frame",i,this.corner,a,this.pickBar)),q(i,t,c=>this.tap(c)),i.addEventListener("po\
intermove",c=>this.hover(c)),i.onpointerleave=()=>E(this.tip,""),i.addEventListener("keydown",({key:c})=>c==="Escape"&&this.
pick([])),o.root.onchange=()=>{n.showLayers(o.shown),t.draw()},this.drops.onchange=()=>this.pick(this.drops.value?[this.
drops.value]:[])}forgetBoard(){[this.isOtherBoard,this.wanted,this.picked]=[!0,void 0,[]],this.stage.ariaBusy="true"}async show(t,i){
if(t===this.wanted)return;this.wanted=t;let n=await $(t.svg);if(t!==this.wanted)return;[this.art,this.entry]=[t,i],this.
camera.setWhole(Q(n)),this.picture.setBoard(t,n),this.picture.showFrame(void 0,[]),this.isOtherBoard&&(this.switches.setLayers(
t.layers),this.search.setBoard(t),this.picture.showLayers(this.switches.shown),this.camera.fit()),[this.isOtherBoard,this.
stage.ariaBusy]=[!1,"false"];let o=t.drops.map(([s])=>new Option(t.nets[s],t.nets[s]));m(this.drops,new Option("Voltage \
drop\u2026",""),...o),this.drops.hidden=o.length===0,this.pick(this.picked)}showFrame(t,i){this.art===this.wanted&&this.
picture.showFrame(t,this.indices(i))}pick(t){this.picked=t,this.picture.light(this.indices(t)),this.picture.mark(void 0),
this.pickBar.hidden=t.length===0,E(this.pickedNames,V(t)),this.showDrop(),this.onPick()}jump({net:t,at:i}){this.pick(t===
null?[]:[t]);let[n]=this.indices(this.picked),o=this.art?.pads.filter(a=>a[1]===n).map(a=>a[2])??[],s=i?[i[0]*1e3,i[1]*1e3]:
void 0;this.picture.mark(s),this.goTo(s?[[...s,0,0]]:o)}showPart(t){this.pick([]),this.picture.mark([t[0],t[1]]),this.goTo(
[t])}goTo(t){t.length>0?this.camera.frame(At(t)):this.camera.fit(),this.root.scrollIntoView({block:"nearest"})}indices(t){
return t.map(i=>this.art?.nets.indexOf(i)??-1).filter(i=>i>=0)}nameAt({clientX:t,clientY:i},n){return this.art?.nets[this.
picture.netAt(t,i,n)??-1]}tap(t){let i=t.pointerType==="touch",n=this.nameAt(t,i?Et:kt),o=i&&n||t.shiftKey||t.ctrlKey||t.
metaKey?this.picked:[];this.pick(!n||o.includes(n)?o.filter(s=>s!==n):[...o,n])}hover(t){let i=t.buttons===0?this.nameAt(
t,0):void 0;if(E(this.tip,i??""),!i)return;let{left:n,top:o}=this.stage.getBoundingClientRect();this.tip.style.translate=
`${t.clientX-n+14}px ${t.clientY-o+16}px`}async showDrop(){let{picked:t,art:i,entry:n}=this,[o=-1]=t.length===1?this.indices(
t):[],s=i?.drops.find(r=>r[0]===o)?.[1],a=s?await $(s):void 0;if(t!==this.picked||i!==this.art)return;let p=a&&n?.report.
nets.find(({name:r})=>r===t[0])?.supply;this.picture.showDrop(o,a),this.drops.value=a&&t[0]||"",m(this.legend,p&&n&&tt(p,
n.dropColours))}};var{tally:Lt,boards:R}=JSON.parse(document.getElementById("data")?.textContent??""),it=R.map((e,t)=>{let{board:i,verdict:n,
error:o,cut_short:s}=e.report,a=o??(s?"cut short":"");return new L({name:i,art:e.art,state:n,note:a,entry:o?void 0:e},`#${t}`)});
it.sort((e,t)=>S(e.row.state)-S(t.row.state));var k=new _,nt=l("h1"),ot=l("a",{href:"#all"},"All boards"),rt=l("main",{className:"\
overview"},j(it)),st=l("aside",{className:"side"}),at=l("main",{className:"workspace"},k.root,st),St=l("span",{className:"\
brand"},"copperwave");document.body.append(l("header",{className:"bar"},St,nt,ot),rt,at);function lt(){let e=R[location.
hash===""&&R.length===1?0:Number.parseInt(location.hash.slice(1),10)];if([rt.hidden,at.hidden,ot.hidden]=[!!e,!e,!e],nt.
textContent=e?.report.board??Lt,!e)return;k.forgetBoard(),k.root.hidden=!e.art,e.art&&k.show(e.art,e);let t=l("h2",{className:e.
report.verdict},U(e)),i=h("status",t,l("p",{className:"faint"},W(e)));m(st,i,h("panel",Y(e,n=>k.jump(n))))}addEventListener(
"hashchange",lt);lt();})();
