// Generates scenarios for the negative control, and says how each model operator answers a fault.
import fc from 'fast-check';

export const NAMESPACE = 'openshift-model';
export const GOOD = { url: 'https://good:2379', mode: 'safe' };
/** What a person's `settings` hold at first. It is not `GOOD`, so that a copy of it damages a kept ConfigMap. */
export const SETTINGS = { url: 'mine' };
/** The ConfigMaps that the operator keeps. It also copies a person's `settings` into its own `rendered`. */
export const KEPT = ['first', 'second'];
export const UNSOUND = ['idle', 'late', 'wrong', 'partial', 'brief'];

const oc = (words) => `oc -n ${NAMESPACE} ${words}`;
const hasUrl = (name, url) => `test "$(${oc(`get cm ${name} -o jsonpath={.data.url}`)})" = ${url}`;
const patchOf = (name, data) => oc(`patch cm ${name} --type merge -p '${JSON.stringify({ data })}'`);
const patch = (data) => (name) => [
  `await disrupt.patch(map('${name}'), ${JSON.stringify({ data })});`,
  patchOf(name, data),
];

/** Each gives its line of a spec and, where a script can say the same, its line of a script. `word` is new each time. */
const DAMAGE = {
  delete: (name) => [`await disrupt.delete(map('${name}'));`, oc(`delete cm ${name}`)],
  deleteAll: (name) => [
    `await disrupt.deleteAll(cluster.objects({ apiVersion: 'v1', kind: 'ConfigMap', namespace: '${NAMESPACE}', labels: { name: '${name}' } }));`,
    oc(`delete cm -l name=${name}`),
  ],
  change: (name, word) => patch({ url: word, mode: word })(name),
  blank: patch({ url: '', mode: '' }),
  drop: patch({ url: null }),
  add: (name, word) => patch({ [word]: 'stray' })(name),
  edit: (name, word) => [
    `await disrupt.edit(map('${name}'), '/data/url', () => '${word}');`,
    oc(`set data cm/${name} url=${word}`),
  ],
  copyData: (name) => [`await disrupt.copyData(map('settings'), map('${name}'));`],
  repeat: (name, word) => [
    `let ${word} = 0; await disrupt.repeat(() => disrupt.patch(map('${name}'), { data: { url: 'bad' + ${word}++ } }), { times: 3 });`,
    `for n in 1 2 3; do ${oc(`set data cm/${name} url=${word}$n`)}; done`,
  ],
};

/** What an author may assert of a damaged object. All of it is true of a sound operator. */
const OF_DAMAGE = [
  () => ['', ''],
  (name) => [`await expect(map('${name}')).toHeal();`, `heals cm/${name} -n ${NAMESPACE}`],
  (name) => [`await expect(map('${name}')).toBeRestored();`],
  (name) => [`await expect(map('${name}')).toHaveValue('mode');`],
  (name) => [
    `await expect(map('${name}')).eventually('to be right', (now) => now?.data?.url === '${GOOD.url}');`,
    `eventually sh -c '${hasUrl(name, GOOD.url)}'`,
  ],
];

/** Steps that prove something else, or nothing. Under the rule of 0.2.0, most of them were enough for a pass. */
const BESIDES = [
  (word) => [
    `${patch({ url: word })('settings')[0]} await expect(map('rendered')).eventually('to follow', (now) => now?.data?.url === '${word}');`,
    `${patchOf('settings', { url: word })}; eventually sh -c '${hasUrl('rendered', word)}'`,
  ],
  (word) => patch({ url: word })('settings'),
  (word) => [`await disrupt.create(map('${word}'), { data: { a: 'b' } });`, oc(`create cm ${word} --from-literal a=b`)],
  (word) => [
    `await disrupt.patch(map('rendered'), { metadata: { labels: { ${word}: 'yes' } } });`,
    oc(`label cm rendered ${word}=yes`),
  ],
  (word) => [`await disrupt.hold(map('spare'), { data: { url: '${word}' } }); await disrupt.undo(map('spare'));`],
  () => ['await disrupt.provokeSyncs(operator);'],
  () => ['await expect(operator).toSettle();', 'oc wait co/model --for condition=Available'],
  () => ['await expect(operator).toGoQuiet();'],
  () => ["await expect(cluster).toKeep('no-hot-loop');"],
  () => ['await expect(cluster).toStayAvailable();'],
  () => ["await expect(map('bystander')).toChangeAtMost(0);"],
  () => [
    "await expect(map('bystander')).always('to exist', (now) => now !== undefined, { for: '1s' });",
    `consistently --for 1s ${oc('get cm bystander')}`,
  ],
  () => ["await expect.poll(() => map('bystander').exists()).toBe(true);", `${oc('get cm')} | grep -q bystander`],
  () => ["await expect(operator.clusterOperator).toHaveCondition('Available');", oc('get cm')],
];

const besides = fc.array(fc.nat(BESIDES.length - 1), { maxLength: 2 });
const damage = fc.record({
  verb: fc.constantFrom(...Object.keys(DAMAGE)),
  between: besides,
  assertion: fc.nat(OF_DAMAGE.length - 1),
});

/** Each kept object is damaged once at most, since a second fault could find nothing to land on. */
export const scenarios = fc
  .record({
    isScript: fc.boolean(),
    before: besides,
    damages: fc.array(damage, { maxLength: KEPT.length }),
    after: besides,
  })
  .map(({ isScript, before, damages, after }) => {
    let words = 0;
    const word = () => `word${++words}`;
    const other = (index) => BESIDES[index](word());
    const steps = [
      ...before.map(other),
      ...damages.flatMap(({ verb, between, assertion }, index) => [
        DAMAGE[isScript && verb === 'copyData' ? 'change' : verb](KEPT[index], word()),
        ...between.map(other),
        OF_DAMAGE[assertion](KEPT[index]),
      ]),
      ...after.map(other),
    ];
    const said = steps.filter(([spec, script]) => spec && (!isScript || script));
    return {
      isScript,
      hasDamage: damages.length > 0,
      spec: said.map(([spec]) => spec),
      script: said.map(([, script]) => script),
    };
  });

export const PRELUDE = `const operator = cluster.operator('model'); const map = (name) => operator.configMap(name);`;

/** The data that an operator writes to a damaged object, given what it holds now. */
export function repairOf(behaviour, data = {}) {
  if (behaviour === 'wrong') return { ...GOOD, url: 'https://wrong:1' };
  if (behaviour !== 'partial') return GOOD;
  const lastWrong = Object.keys({ ...GOOD, ...data }).findLast((key) => data[key] !== GOOD[key]);
  const { [lastWrong]: _, ...rest } = GOOD;
  return lastWrong in data ? { ...rest, [lastWrong]: data[lastWrong] } : rest;
}
