// The generated sections of docs/api.md.
import { code, fenced, paragraphs, table } from './markdown.js';
import { SourceFile } from './source.js';

/** This folder holds the verbs that need a lab with a real operator. */
const LAB_VERBS = /operator-faults\//;

const propertiesIn = (path, name) => {
  const { file, node } = new SourceFile(path).find(name);
  return file.propertiesOf(node);
};
const verbOptions = () => propertiesIn('core/engine/driver.ts', 'ActionOptions');
const assertionOptions = () => ['Within', 'Throughout'].flatMap((name) => propertiesIn('helpers/subject.ts', name));
const optionTable = (options, heading = 'Option') =>
  table(
    [heading, 'Meaning'],
    options.map(({ name, text }) => [code(name), text]),
  );

/** A parameter as a caller writes it. An object of options is spelled out, each with its default. */
function describeParameter(file, parameter) {
  const target = parameter.left ?? parameter;
  if (target.type === 'RestElement') return { text: `...${target.argument.name}` };
  if (target.type === 'Identifier' && target.name !== 'options')
    return { text: parameter.right ? `${target.name} = ${file.textOf(parameter.right)}` : target.name };

  const options = file.propertiesOf(target.typeAnnotation.typeAnnotation);
  const spelled = options.map(({ name, text = '' }) => {
    const inPattern = target.properties?.find(({ key }) => key?.name === name)?.value.right;
    const value = inPattern ? file.textOf(inPattern) : /The\s+default\s+is\s+`([^`]+)`\./.exec(text)?.[1];
    return value ? `${name} = ${value}` : name;
  });
  return { text: `{ ${spelled.join(', ')} }`, options };
}

function parametersOf(file, { params }) {
  return params.filter(({ name }) => name !== 'this').map((parameter) => describeParameter(file, parameter));
}

const listOf = (parameters) => `(${parameters.map(({ text }) => text).join(', ')})`;

/** Each verb or matcher that a file lists, by name. `receiver` is what a spec calls it on. */
function wordsIn(path, receiver) {
  const words = new SourceFile(path).reExports().map(({ name, file, node }) => {
    const { text, example } = file.docOf(node);
    if (!text || !example) throw new Error(`${name} in ${file.path} needs a doc comment with an @example.`);
    return { name, path: file.path, call: `${receiver}.${name}`, parameters: parametersOf(file, node), text, example };
  });
  return words.sort((a, b) => a.name.localeCompare(b.name));
}

/** The options in `shared` are explained once, above the entries. */
function entries(words, shared) {
  const isOwn = ({ name, text }) => text && !shared.some((option) => option.name === name && option.text === text);
  return paragraphs(
    ...words.map(({ call, parameters, text, example }) => {
      const options = parameters.flatMap(({ options: own = [] }) => own).filter(isOwn);
      return paragraphs(
        `### ${call}`,
        code(`${call}${listOf(parameters)}`),
        text,
        options.map((option) => `- ${code(option.name)}: ${option.text.replaceAll('\n', '\n  ')}`).join('\n'),
        fenced('ts', example),
      );
    }),
  );
}

/** The members of a class that have a doc comment. The others are not for specs. */
function members(path, name) {
  const { file, node } = new SourceFile(path).find(name);
  const declared = node.body.body.flatMap((member) =>
    member.kind === 'constructor' ? member.value.params.filter(({ parameter }) => parameter) : member,
  );
  const rows = declared.flatMap((member) => {
    const { text } = file.docOf(member);
    if (!text || member.accessibility) return [];
    const names = (parameter) =>
      parameter.properties
        ? `{ ${parameter.properties.map(({ key }) => key.name).join(', ')} }`
        : describeParameter(file, parameter).text.replace(/ = .*/, '');
    const call = member.kind === 'method' ? `(${member.value.params.map(names).join(', ')})` : '';
    return [[code(`${member.value?.async ? 'await ' : ''}${(member.key ?? member.parameter).name}${call}`), text]];
  });
  return table(['Member', 'Meaning'], rows);
}

export function allWords() {
  const verbs = wordsIn('helpers/verbs/all.ts', 'disrupt');
  const ofBoth = wordsIn('helpers/matchers/of-collections.ts', 'expect(objects)');
  const ofObjects = wordsIn('helpers/matchers/of-objects.ts', 'expect(object)');
  return {
    verbs: verbs.filter(({ path }) => !LAB_VERBS.test(path)),
    labVerbs: verbs.filter(({ path }) => LAB_VERBS.test(path)),
    ofObjects: ofObjects.filter(({ name }) => !ofBoth.some((word) => word.name === name)),
    ofBoth,
    ofOperators: wordsIn('helpers/matchers/of-operators.ts', 'expect(operator)'),
    ofCluster: wordsIn('helpers/matchers/of-cluster.ts', 'expect(cluster)'),
  };
}

export function apiSections() {
  const { verbs, labVerbs, ofObjects, ofBoth, ofOperators, ofCluster } = allWords();
  return {
    'scenario options': optionTable(propertiesIn('core/engine/definition.ts', 'ScenarioOptions')),
    profile: optionTable(propertiesIn('core/openshift/operators/profile.ts', 'OperatorProfile'), 'Field'),
    cluster: members('helpers/cluster.ts', 'Cluster'),
    namespace: members('helpers/places.ts', 'NamespaceHandle'),
    operator: members('helpers/places.ts', 'OperatorHandle'),
    object: members('helpers/handles.ts', 'ObjectHandle'),
    collection: members('helpers/handles.ts', 'Collection'),
    'verb options': optionTable(verbOptions()),
    verbs: entries(verbs, verbOptions()),
    'lab verbs': entries(labVerbs, verbOptions()),
    'matcher options': optionTable(assertionOptions()),
    'object matchers': entries(ofObjects, assertionOptions()),
    'collection matchers': entries(ofBoth, assertionOptions()),
    'operator matchers': entries(ofOperators, assertionOptions()),
    'cluster matchers': entries(ofCluster, assertionOptions()),
  };
}
