export interface BugLink {
  name: string;
  url?: string;
}

/** Only an id of a known form gets an address, so an address never holds anything that needs escaping. */
export function bugLink(bug: number | string): BugLink {
  const id = String(bug);
  if (/^\d+$/.test(id)) return { name: `Bug ${id}`, url: `https://bugzilla.redhat.com/show_bug.cgi?id=${id}` };
  if (/^RH[BSE]A-\d+:\d+$/.test(id)) return { name: id, url: `https://access.redhat.com/errata/${id}` };
  if (/^[A-Z][A-Z\d]*-\d+$/.test(id)) return { name: id, url: `https://issues.redhat.com/browse/${id}` };
  return { name: id };
}
