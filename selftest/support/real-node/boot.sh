#!/bin/sh
# Becomes the node's process 1. It runs in namespaces of its own, as a root who is nobody on the machine.
# $1 is the node's root folder, and $2 its address.
set -eu
root=$1

mount --make-rprivate /
mount --bind "$root" "$root"
cd "$root"
mkdir -p usr proc sys dev run tmp var/lib var/log old
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$folder"; done

# The machine lends its programs, read-only, and none of its units.
mount --rbind /usr usr
mount -o remount,bind,ro usr
for folder in system system-generators; do mount -t tmpfs tmpfs "usr/lib/systemd/$folder"; done

mount -t proc proc proc
# A privileged container needs sysfs mounted for writing. The machine's files in it stay out of this root's reach.
mount -t sysfs sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
for device in null zero full random urandom tty; do
  touch "dev/$device"
  mount --bind "/dev/$device" "dev/$device"
done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s ../run var/run

busybox ip link set lo up
busybox ip address add "$2/32" dev lo

pivot_root . old
umount --lazy /old
mount --make-rshared /
echo booted
exec env -i container=ocp-recovery-test /lib/systemd/systemd >/dev/null 2>&1
