import type { Scope } from '../../kube/resources.js';
import type { Duration } from '../../openshift/deadlines.js';
import { hasEncryptionRevision, hasNewKey, isMigrated, KEY_SCOPE } from '../../openshift/encryption.js';
import { everyNodeHasActiveKey, nextKeyIsActive, nextKeyIsPublished } from '../../openshift/key-rotation.js';
import { leadsFromNewPod, runsInNewPod } from '../../openshift/leader.js';
import { scopesOf, type Operator } from '../../openshift/operators/known.js';
import { conditionOf, describeCondition } from '../../openshift/resources.js';
import { settled } from '../../openshift/settled.js';
import type { Within } from './object-expectations.js';
import type { ScenarioState, Driver, Wait } from './driver.js';

export class OperatorExpectations {
  constructor(
    private readonly driver: Driver,
    private readonly operator: Operator,
  ) {}

  /** Every pod is Ready on the latest revision and nothing is Degraded, for a whole quiet period. */
  toSettle({ within = 'settle' }: Within = {}): Promise<void> {
    return this.wait('to settle', within, ({ now }) => settled(now, this.operator), { steadyFor: 'quiet' });
  }

  /** It has taken up the log level that the scenario last set. If it never says so, the step has not landed. */
  async toLogAt(level: string): Promise<void> {
    const { home, config } = this.operator;
    const inForce = (value: string | undefined) => value || 'Normal';
    const test = (state: ScenarioState) => {
      const changes = state
        .announced(home, config)
        .flatMap((message) => /log ?level changed from "\w*" to "(\w*)"/i.exec(message)?.[1] ?? []);
      const holds = changes.some((each) => inForce(each) === inForce(level));
      return {
        holds,
        seen: holds ? `it announced the change to "${inForce(level)}"` : 'it has announced no such change',
      };
    };
    await this.wait(`to take up the log level "${level}"`, 'logLevel', test, { otherwise: 'inconclusive' });
  }

  /** It began a revision, and stopped at the empty token. Silence would prove nothing. */
  toRefuseEmptyToken(): Promise<void> {
    const test = ({ now }: ScenarioState) => {
      const guard = conditionOf(now.get(this.operator.config), 'RevisionControllerDegraded');
      const holds = guard?.status === 'True' && /token/.test(guard.message ?? '');
      return { holds, seen: holds ? describeCondition(guard) : 'it has shown no sign of trying' };
    };
    return this.wait('to refuse to cut a revision with the empty token', 'tokenHold', test, {
      otherwise: 'inconclusive',
    });
  }

  toCreateEncryptionKey(): Promise<void> {
    return this.wait(
      'to create a new encryption key',
      'revision',
      ({ now, before }) => hasNewKey(now, before, this.operator),
      {},
      [KEY_SCOPE],
    );
  }

  toCutEncryptionRevision(): Promise<void> {
    return this.wait('to cut a revision with its encryption-config', 'revision', ({ now, before }) =>
      hasEncryptionRevision(now, before, this.operator),
    );
  }

  /** Its newest key lists every resource as migrated, and `Encrypted` is True. */
  toFinishEncrypting(): Promise<void> {
    const expected = `to migrate ${this.operator.encrypts.join(' and ')} to its newest key`;
    return this.wait(expected, 'encryption', ({ now }) => isMigrated(now, this.operator), {}, [KEY_SCOPE]);
  }

  /** For kube-apiserver: the next signing key is appended to the public keys, and the old ones stay. */
  toPublishNextSigningKey(): Promise<void> {
    return this.wait('to publish the new signing key beside the old ones', 'recreate', ({ now, before }) =>
      nextKeyIsPublished(now, before),
    );
  }

  /** For kube-apiserver: the next signing key comes into use, and only after every node has it. */
  async toPromoteNextSigningKey(): Promise<void> {
    await this.wait('to sign with the new key', 'settle', ({ now, before }) => nextKeyIsActive(now, before));
    await this.wait('to have given that key to every node first', '0s', ({ now }) => everyNodeHasActiveKey(now));
  }

  /** A pod that is newer than the baseline is Ready, and holds the leader lock. */
  async toLeadFromNewPod(): Promise<void> {
    await this.wait('to be Ready in a new pod', 'podStart', ({ now, before }) =>
      runsInNewPod(now, before, this.operator),
    );
    await this.wait('to take its leader lock from that pod', 'leaderTakeover', ({ now, before }) =>
      leadsFromNewPod(now, before, this.operator),
    );
  }

  private wait(
    expected: string,
    within: Duration,
    test: Wait['test'],
    more: Partial<Wait> = {},
    scopes: Scope[] = [],
  ): Promise<void> {
    this.driver.involve(this.operator.name);
    return this.driver.wait({
      subject: `the ${this.operator.name} operator`,
      expected,
      scopes: [...scopesOf(this.operator), ...scopes],
      within,
      test,
      ...more,
    });
  }
}
