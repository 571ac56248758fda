import { createPrivateKey, createPublicKey, X509Certificate, type KeyObject } from 'node:crypto';
import { dataOf } from './data.js';
import type { KubeObject } from './types.js';

const PEM_BLOCK = /-----BEGIN [^-]+-----[^-]+-----END [^-]+-----/g;
/** A certificate may have been made by a clock that is ahead of ours. */
const CLOCK_SKEW = 60_000;

export function isPem(value: string): boolean {
  return value.includes('-----BEGIN ');
}

export function pemBlocksIn(text: string): string[] {
  return text.match(PEM_BLOCK) ?? [];
}

function parsed<T>(parse: () => T): T[] {
  try {
    return [parse()];
  } catch {
    return [];
  }
}

export function certificatesIn(text: string): X509Certificate[] {
  return pemBlocksIn(text).flatMap((block) => parsed(() => new X509Certificate(block)));
}

function privateKeysIn(text: string): KeyObject[] {
  return pemBlocksIn(text).flatMap((block) => parsed(() => createPrivateKey(block)));
}

/** OpenShift labels SPKI bytes as "RSA PUBLIC KEY", so the label is not asked. */
function publicKeysIn(text: string): KeyObject[] {
  return pemBlocksIn(text).flatMap((block) => {
    const key = Buffer.from(block.replace(/-----[^-]+-----/g, ''), 'base64');
    return parsed(() => createPublicKey({ key, format: 'der', type: 'spki' }));
  });
}

function isInDate({ validFrom, validTo }: X509Certificate, time: number): boolean {
  return Date.parse(validFrom) <= time + CLOCK_SKEW && time < Date.parse(validTo);
}

/**
 * The keys of `now` whose values are valid key material in place of that of `before`: a certificate in date or a public
 * key, beside its own private key; that private key; or a bundle in date that keeps a certificate of the old one.
 */
export function validKeyMaterial(before: KubeObject, now: KubeObject, time: number): string[] {
  const [old, data] = [dataOf(before), dataOf(now)];
  const values = Object.values(data);
  const privateKeys = values.flatMap(privateKeysIn);
  const publicHalves = values.flatMap((text) => {
    const [leaf] = certificatesIn(text);
    if (!leaf) return publicKeysIn(text);
    return isInDate(leaf, time) ? [leaf.publicKey] : [];
  });
  const isPaired = (half: KeyObject) =>
    publicHalves.some((each) => each.equals(half)) && privateKeys.some((key) => createPublicKey(key).equals(half));

  return Object.entries(data).flatMap(([key, text]) => {
    const was = Object.hasOwn(old, key) ? (old[key] ?? '') : '';
    const [certificates, oldCertificates] = [certificatesIn(text), certificatesIn(was)];
    const own = privateKeysIn(text).map((each) => createPublicKey(each));
    const isSameSort =
      isPem(was) && certificates.length > 0 === oldCertificates.length > 0 && own.length === privateKeysIn(was).length;
    const [half] = [...certificates.map(({ publicKey }) => publicKey), ...own, ...publicKeysIn(text)];
    if (!isSameSort || !half) return [];
    const wasPaired = Object.values(old)
      .flatMap(privateKeysIn)
      .some((each) => oldCertificates[0]?.checkPrivateKey(each));
    const keepsOne = certificates.some(
      (each) => isInDate(each, time) && oldCertificates.some(({ raw }) => raw.equals(each.raw)),
    );
    return isPaired(half) || (!wasPaired && keepsOne) ? [key] : [];
  });
}
