import assert from 'node:assert/strict';

/** The width inside A4's margins of 10 mm, in CSS pixels. */
const A4 = 718;
const VIEWS = {
  desktop: { width: 1280, media: 'screen', smallestText: 10 },
  phone: { width: 390, media: 'screen', smallestText: 10 },
  paper: { width: A4, media: 'print', smallestText: 7 },
};

/** Runs in the page. Finds text and pictures that leave the page or their picture, or that are too small to read. */
function findClipped(smallestText) {
  for (const details of document.querySelectorAll('details')) details.open = true;
  const page = { left: 0, right: document.documentElement.clientWidth, top: -Infinity, bottom: Infinity };
  const found = [];
  for (const element of document.querySelectorAll('main *:not(svg *), main svg text')) {
    const box = element.getBoundingClientRect();
    // A grid may scroll on a screen.
    if (box.width === 0 || (element.closest('.scroll') && matchMedia('screen').matches)) continue;
    const picture = element.ownerSVGElement;
    const room = picture?.getBoundingClientRect() ?? page;
    const scale = picture ? room.width / picture.viewBox.baseVal.width : 1;
    const leaves = box.left < room.left - 1 || box.right > room.right + 1 || box.bottom > room.bottom + 1;
    const scrolls = !picture && element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
    const isTiny = Number.parseFloat(getComputedStyle(element).fontSize) * scale < smallestText;
    if (leaves || scrolls || isTiny)
      found.push(`${JSON.stringify({ leaves, scrolls, isTiny })} ${element.outerHTML.slice(0, 160)}`);
  }
  return found;
}

export async function assertNothingClipped(page) {
  for (const [name, { width, media, smallestText }] of Object.entries(VIEWS)) {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ media });
    assert.deepEqual(await page.evaluate(findClipped, smallestText), [], `on a ${name}`);
  }
  await page.setViewportSize({ width: VIEWS.desktop.width, height: 900 });
  await page.emulateMedia({ media: 'screen' });
}

/** Runs in the page. Gives the page's lightness, and the lowest contrast of any text with what is behind it. */
export function measureColours() {
  const lightness = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : backgroundColor;
  };
  const contrasts = [...document.querySelectorAll('main *:not(svg *), main svg text:not(.flag)')].map((element) => {
    const { color, fill } = getComputedStyle(element);
    const paper = element.ownerSVGElement?.querySelector('.paper');
    const pair = paper ? [fill, getComputedStyle(paper).fill] : [color, behind(element)];
    const [dark, light] = pair.map(lightness).sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  });
  return { page: lightness(behind(document.body)), contrast: Math.min(...contrasts) };
}
