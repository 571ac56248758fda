import { isDeepStrictEqual } from 'node:util';
import { configMaps, resource, secrets } from '../../dist/core/kube/resources.js';
import { playedOperator } from './played-operator.js';
import { soon, testLab } from './test-lab.js';

const NAMESPACE = 'openshift-shop';
const as = (fieldManager) => ({ query: { fieldManager } });
const ref = (kind, name, namespace = NAMESPACE) => ({ resource: kind, namespace, name });
const SETTINGS = ref(configMaps, 'settings');
const WISH = ref(configMaps, 'wish', 'openshift-config');
const SEEDED = [ref(secrets, 'seeded'), { data: { word: btoa('seeded-value') } }];
const DENY = [
  ref(resource('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies'), 'deny'),
  { spec: { podSelector: {}, policyTypes: ['Ingress'] } },
];
const FIRST = { settings: { data: { mode: 'http' } }, wish: { data: { colour: 'blue' } } };

function create(client, [{ resource: kind, namespace, name }, content], manager) {
  return client.create(kind, { metadata: { name, namespace }, ...content }, as(manager));
}

function kept(settings, wish) {
  return [
    [ref(configMaps, 'owned'), { data: { key: 'good' } }],
    [ref(configMaps, 'rendered'), { data: { mode: settings.data.mode } }],
    [ref(configMaps, 'granted'), { data: wish.data }],
    DENY,
  ];
}

/**
 * A lab with the operator `shop`. Unfixed, it only recreates what it made. Fixed, it also takes back every edit,
 * recreates the Secret `seeded`, and copies `settings` into `rendered` and `wish` into `granted`.
 */
export async function labWithShop({ isFixed }) {
  const shop = playedOperator('shop', async ({ client, isReady }) => {
    if (!isReady) return;
    const wanted = isFixed
      ? [...kept(await client.get(SETTINGS), await client.get(WISH)), SEEDED]
      : kept(FIRST.settings, FIRST.wish);
    for (const [object, content] of wanted) {
      const [[field, value]] = Object.entries(content);
      const now = await client.get(object);
      if (!now) await create(client, [object, content], 'shop-operator');
      else if (isFixed && !isDeepStrictEqual(now[field], value))
        await client.patch(object, [{ op: 'replace', path: `/${field}`, value }], as('shop-operator'));
    }
  });
  const lab = await testLab({ topology: 'single', programs: shop.programs });
  await shop.install(lab);
  await create(lab.client, [SETTINGS, FIRST.settings], 'kubectl-create');
  await create(lab.client, [WISH, FIRST.wish], 'kubectl-create');
  await create(lab.client, SEEDED, 'cluster-bootstrap');
  shop.isReady = true;
  await soon(async () => {
    if (!(await lab.client.get(DENY[0]))) throw new Error('The shop operator has not made its objects yet');
  });
  return lab;
}
