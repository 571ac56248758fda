/**
 * The part of a page's script that zooms a timeline, and links it with the table of steps. It stretches the x
 * coordinates of what lies in a group of the class `plot`, so a picture needs no second copy of its data. `all` and
 * `button` come from the rest of the script.
 */
export const ZOOM_SCRIPT = String.raw`
const drawn = new WeakMap();
function original(shape) {
  if (!drawn.has(shape)) {
    const [x, width, d] = ['x', 'width', 'd'].map((name) => shape.getAttribute(name));
    drawn.set(shape, { x: Number(x), width: Number(shape.dataset.width ?? width), d });
  }
  return drawn.get(shape);
}
function frameOf(picture) {
  const [left, right, linearFrom, linearTo, startMs, pxPerMs] = picture.dataset.axis.split(' ').map(Number);
  const [from, to] = picture.view ?? [left, right];
  return { left, right, linearFrom, linearTo, startMs, pxPerMs, from, to };
}
function stretch(shape, { left, right, from, to }) {
  const { x, width, d } = original(shape);
  const moved = (at) => left + ((at - from) * (right - left)) / (to - from);
  const clamped = (at) => Math.min(right, Math.max(left, moved(at)));
  const isOut = (start, end = start) => left - 3 > moved(end) || moved(start) > right + 3;
  if (d === null) {
    shape.style.visibility = isOut(x, x + width) ? 'hidden' : '';
    shape.setAttribute('x', clamped(x));
    if (shape.matches('rect')) shape.setAttribute('width', Math.max(2, clamped(x + width) - clamped(x)));
    return;
  }
  const pieces = [...d.matchAll(/M(-?[\d.]+)([^M]*)/g)].filter(([, at]) => !isOut(Number(at), Number(at) + width));
  const length = (at) => Math.max(2, clamped(at + width) - clamped(at));
  const lengthened = (at, rest) => (width > 0 || shape.matches('.wait') ? rest.replace(/h[\d.]+/, 'h' + length(at)) : rest);
  shape.setAttribute('d', pieces.map(([, at, rest]) => 'M' + clamped(Number(at)) + lengthened(Number(at), rest)).join(''));
}
function drawTicks(picture, { left, right, linearFrom, linearTo, startMs, pxPerMs, from, to }) {
  const ticks = picture.querySelector('.ticks');
  ticks.whole ??= [...ticks.children];
  if (to - from >= right - left) return ticks.replaceChildren(...ticks.whole);
  const [line, label] = ticks.whole;
  if (!label) return;
  const factor = (right - left) / (to - from);
  const least = 70 / (pxPerMs * factor);
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((ms) => ms >= least);
  const timeAt = (x) => startMs + (x - linearFrom) / pxPerMs;
  ticks.replaceChildren();
  for (let ms = Math.ceil(timeAt(Math.max(from, linearFrom)) / step) * step; timeAt(Math.min(to, linearTo)) >= ms; ms += step) {
    const x = left + (linearFrom + (ms - startMs) * pxPerMs - from) * factor;
    const [tick, words] = [line.cloneNode(), label.cloneNode()];
    tick.setAttribute('d', line.getAttribute('d').replace(/^M[\d.]+/, 'M' + x));
    words.setAttribute('x', x);
    words.textContent = Number((ms / 1000).toFixed(4)) + ' s';
    ticks.append(tick, words);
  }
}
function zoom(picture, middle, wanted) {
  const { left, right } = frameOf(picture);
  const width = Math.min(right - left, Math.max(2, wanted));
  const from = Math.max(left, Math.min(right - width, middle - width / 2));
  picture.view = [from, from + width];
  picture.classList.toggle('zoomed', right - left > width);
  const frame = frameOf(picture);
  for (const shape of all('.plot rect, .plot path, .plot text', picture)) stretch(shape, frame);
  drawTicks(picture, frame);
}
function zoomByDragging(picture) {
  const xOf = ({ clientX }) => new DOMPoint(clientX, 0).matrixTransform(picture.getScreenCTM().inverse()).x;
  picture.onmousedown = (down) => {
    const { left, right, from, to } = frameOf(picture);
    if (down.button !== 0 || left > xOf(down) || xOf(down) > right) return;
    down.preventDefault();
    const band = picture.appendChild(document.createElementNS(picture.namespaceURI, 'rect'));
    const extent = (event) => [xOf(down), Math.min(right, Math.max(left, xOf(event)))].sort((a, b) => a - b);
    picture.onmousemove = (move) => {
      const [a, b] = extent(move);
      for (const [name, value] of Object.entries({ class: 'band', x: a, width: b - a, height: '100%' })) band.setAttribute(name, value);
    };
    const finish = (up) => {
      picture.onmousemove = null;
      band.remove();
      const [a, b] = extent(up);
      const scale = (to - from) / (right - left);
      if (b - a > 4) zoom(picture, from + ((a + b) / 2 - left) * scale, (b - a) * scale);
    };
    addEventListener('mouseup', finish, { once: true });
  };
}
for (const timeline of all('.timeline')) {
  const pictures = all('svg.tl', timeline);
  const control = (label, shift, factor) =>
    button(label, '', () => {
      for (const picture of pictures) {
        const { from, to } = frameOf(picture);
        zoom(picture, (from + to) / 2 + shift * (to - from), factor * (to - from));
      }
    });
  const controls = Object.assign(document.createElement('p'), { className: 'zoom' });
  controls.append(control('Zoom in', 0, 0.5), control('Zoom out', 0, 2), control('Earlier', -0.4, 1), control('Later', 0.4, 1), control('All', 0, 1e6));
  timeline.prepend(controls);
  pictures.forEach(zoomByDragging);
}
for (const row of all('tr[data-step]')) {
  const bars = () => all('svg [data-step="' + row.dataset.step + '"]', row.closest('.scenario'));
  row.querySelector('a.at')?.addEventListener('click', () => {
    for (const lit of all('.lit', row.closest('.scenario'))) lit.classList.remove('lit');
    for (const bar of bars()) {
      const [x, width] = bar.dataset.extent.split(' ').map(Number);
      bar.closest('.row').classList.add('lit');
      zoom(bar.ownerSVGElement, x + width / 2, Math.max(40, width * 1.6));
    }
  });
}`;
