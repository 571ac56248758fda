// What a real node has on its disk: systemd's units, the settings of containerd and the kubelet, and one image.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../scratch.js';

export const IMAGE = 'localhost/busybox:1';
/** From the range that is reserved for documentation. Only the node's own network namespace has it. */
export const ADDRESS = '192.0.2.10';

const tarOf = (folder) =>
  execFileSync('tar', ['-c', '--owner=0', '--group=0', '-C', folder, '.'], { maxBuffer: 1 << 26 });

/** An archive as `docker save` writes it, of an image that holds BusyBox and sleeps. */
function imageArchive() {
  const content = scratch();
  mkdirSync(join(content, 'bin'));
  copyFileSync('/bin/busybox', join(content, 'bin/busybox'));
  for (const name of ['sleep', 'chroot']) symlinkSync('busybox', join(content, 'bin', name));
  const layer = tarOf(content);
  const config = {
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    config: { Env: ['PATH=/usr/sbin:/usr/bin:/bin'], Cmd: ['sleep', '2147483647'] },
    rootfs: { type: 'layers', diff_ids: [`sha256:${createHash('sha256').update(layer).digest('hex')}`] },
  };
  const manifest = [{ Config: 'config.json', RepoTags: [IMAGE], Layers: ['layer.tar'] }];
  return tarOf(
    scratch({ 'layer.tar': layer, 'config.json': JSON.stringify(config), 'manifest.json': JSON.stringify(manifest) }),
  );
}

const service = (name, after, lines) => `[Unit]
After=${after}
[Service]
${lines.join('\n')}
Restart=always
RestartSec=1
Delegate=yes
KillMode=process
StandardOutput=append:/var/log/${name}.log
StandardError=inherit
`;

const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGE}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"
`;

const KUBELET = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  featureGates: { KubeletInUserNamespace: true },
  containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
  staticPodPath: '/etc/kubernetes/manifests',
  enableServer: false,
  authentication: { webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
  cgroupsPerQOS: false,
  enforceNodeAllocatable: [],
  makeIPTablesUtilChains: false,
  failSwapOn: false,
  localStorageCapacityIsolation: false,
  evictionHard: { 'nodefs.available': '0%' },
  imageGCHighThresholdPercent: 100,
  // No DaemonSet of the lab's has its image here.
  registerWithTaints: [{ key: 'real-node', effect: 'NoSchedule' }],
};

/** By path. The kubelet's binary is not among them. */
export function filesOfNode(name, kubeconfig) {
  const units = 'etc/systemd/system';
  const emptyTargets = ['sysinit', 'basic', 'timers', 'shutdown'].map((each) => [
    `${units}/${each}.target`,
    '[Unit]\n',
  ]);
  return {
    ...Object.fromEntries(emptyTargets),
    [`${units}/default.target`]: '[Unit]\nWants=containerd.service kubelet.service\nAllowIsolate=yes\n',
    [`${units}/containerd.service`]: service('containerd', '', ['Type=notify', 'ExecStart=/usr/bin/containerd']),
    [`${units}/kubelet.service`]: service('kubelet', 'containerd.service', [
      'ExecStartPre=/usr/bin/ctr --namespace k8s.io images import --snapshotter native /opt/image.tar',
      `ExecStart=/opt/kubelet --config /etc/kubernetes/kubelet.json --kubeconfig /etc/kubernetes/kubeconfig --hostname-override ${name} --node-ip ${ADDRESS}`,
    ]),
    // There is no journal for a unit to write to.
    'etc/systemd/system.conf': '[Manager]\nDefaultStandardOutput=null\nDefaultStandardError=null\n',
    'etc/containerd/config.toml': CONTAINERD,
    // Every pod uses the node's network, but a node without this file is not Ready.
    'etc/cni/net.d/none.conflist': JSON.stringify({
      cniVersion: '0.4.0',
      name: 'none',
      plugins: [{ type: 'loopback' }],
    }),
    'etc/kubernetes/kubelet.json': JSON.stringify(KUBELET),
    'etc/kubernetes/kubeconfig': kubeconfig,
    'etc/kubernetes/manifests/.keep': '',
    'etc/passwd': 'root:x:0:0::/:/bin/sh\n',
    'etc/group': 'root:x:0:\n',
    'etc/hosts': '127.0.0.1 localhost\n',
    'etc/resolv.conf': '',
    'etc/os-release': 'ID=test\n',
    'opt/image.tar': imageArchive(),
  };
}
