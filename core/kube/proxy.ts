import { BlockList, isIP } from 'node:net';
import { InputError } from '../base/errors.js';

function inSubnet(address: string, subnet: string): boolean {
  const [network = '', bits] = subnet.split('/');
  if (!isIP(address) || isIP(network) !== isIP(address)) return false;
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = Number(bits ?? width);
  if (!(Number.isInteger(prefix) && prefix >= 0 && prefix <= width)) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}

function isExempt(host: string, port: string, rule: string): boolean {
  if (rule === '*' || inSubnet(host, rule)) return true;
  const [, name = '', rulePort = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(rule) ?? [];
  const domain = name.replace(/^\*\./, '.');
  return rulePort === port && (host === domain || host.endsWith(domain.startsWith('.') ? domain : `.${domain}`));
}

/** The proxy that kubectl would use. The npm packages for this follow curl, which differs on subnets and loopback. */
export function proxyFor(server: string, proxyUrl: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  const { protocol, hostname, port } = new URL(server);
  const host = hostname.replace(/^\[|\]$/g, '');
  const isSecure = protocol === 'https:';
  const rules = ['127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')].map((rule) =>
    rule.trim(),
  );
  const exempt =
    host === 'localhost' || rules.some((rule) => rule && isExempt(host, port || (isSecure ? '443' : '80'), rule));
  const fromEnv = isSecure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const proxy = proxyUrl || (exempt ? undefined : fromEnv);
  if (!proxy) return undefined;
  const url = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  // The URL may hold a password, so it is not shown.
  if (!url || !/^(https?|socks5h?):$/.test(url.protocol))
    throw new InputError(
      `${proxyUrl ? "The kubeconfig's proxy-url" : 'HTTPS_PROXY'} is not an http, https or socks5 URL.`,
    );
  return url.href;
}
