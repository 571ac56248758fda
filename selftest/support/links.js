import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parsers } from 'prettier/plugins/markdown';

const nodesIn = (node) => [node, ...(node.children ?? []).flatMap(nodesIn)];
const nodesOfPage = (file) => nodesIn(parsers.markdown.parse(readFileSync(file, 'utf8')));

/** As GitHub makes them: "expect(object).toHeal" gives "expectobjecttoheal", and a second such heading adds "-1". */
function anchorsIn(file) {
  const nodes = nodesOfPage(file);
  const textOf = (heading) =>
    nodesIn(heading)
      .map(({ value = '' }) => value)
      .join('');
  const slugs = nodes
    .filter(({ type }) => type === 'heading')
    .map((heading) =>
      textOf(heading)
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  const numbered = slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
  const explicit = nodes.flatMap(({ type, value }) =>
    type === 'html' ? (/ id="([^"]+)"/.exec(value)?.[1] ?? []) : [],
  );
  return [...numbered, ...explicit];
}

/** Each link of the README, the changelog and docs/ that leads to no file or no heading, or to a path that `isShipped` refuses. */
export function brokenLinks(root, isShipped = () => true) {
  const docs = readdirSync(join(root, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
  const anchors = new Map();
  function leadsSomewhere(page, url) {
    const [path, anchor] = url.split('#');
    const target = path ? join(dirname(page), decodeURI(path)) : page;
    if (!existsSync(join(root, target)) || !isShipped(target)) return false;
    if (anchor === undefined) return true;
    if (!anchors.has(target)) anchors.set(target, anchorsIn(join(root, target)));
    return anchors.get(target).includes(anchor);
  }
  return ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)].flatMap((page) =>
    nodesOfPage(join(root, page))
      .filter(({ url }) => url !== undefined && !/^[a-z]+:/.test(url) && !leadsSomewhere(page, url))
      .map(({ url }) => `${page}: ${url}`),
  );
}
