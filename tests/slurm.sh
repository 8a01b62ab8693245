#!/usr/bin/env bash
# Runs a command beside real SLURM daemons, as root on Debian or Ubuntu: tests/slurm.sh COMMAND...
#
# All of it lives in its own namespaces. There loopback is the only network, /etc/slurm is a private copy,
# and the daemons end when the command does.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    if ! command -v slurmd slurmctld munged sbatch ip | wc -l | grep -qx 5; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            slurmctld slurmd slurm-client munge iproute2
    fi
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, getaddrinfo tells SLURM that there is no IPv4.
mkdir -p /etc/slurm /run/munge
mount -t tmpfs tmpfs /etc/slurm # The default place, because Snakemake's plugin drops SLURM_CONF.
mount -t tmpfs -o mode=755 tmpfs /run/munge
mkdir /etc/slurm/{state,spool}

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=/etc/slurm/state
SlurmdSpoolDir=/etc/slurm/spool
SlurmctldPidFile=/etc/slurm/slurmctld.pid
SlurmdPidFile=/etc/slurm/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MinJobAge=3600
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
# The node claims 8 CPUs, whatever the machine has, so that the profile's requests fit.
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=12000
PartitionName=all Nodes=localhost Default=YES MaxTime=INFINITE State=UP
CONF

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
for _ in {1..30}; do
    [[ $(sinfo --noheader --format %t) == idle ]] && break
    sleep 1
done
"$@"
