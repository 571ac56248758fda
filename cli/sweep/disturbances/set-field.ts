import { setting, type Disturbance } from './disturbance.js';

const VALUES: Record<string, unknown> = { boolean: true, integer: 7 };

/** An operator that merges field by field overlooks those that its manifest leaves out, such as a Deployment's `paused`. */
export const setField: Disturbance = ({ object, isMade }, schema) => {
  const { spec = {} } = object as { spec?: object };
  if (!isMade || object.kind === 'Pod' || object.metadata.generation === undefined) return [];
  return Object.entries(schema?.properties?.spec?.properties ?? {})
    .filter(([name, { type = '' }]) => type in VALUES && !(name in spec))
    .map(([name, { type = '' }]) => ({
      name: `set-field:spec.${name}`,
      title: `Set spec.${name} of`,
      patch: setting(['spec', name], VALUES[type]),
      mustHeal: true,
    }));
};
