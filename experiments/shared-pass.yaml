# A whole 8 MiB SnapDeals, whose four partitions share a pass over the key, against the same four one
# by one. A pair takes minutes, and the parameters 4 GiB of disk.
version: 1
name: SnapDeals, 8 MiB
baseline: >-
  sh -c 'for k in 0 1 2 3; do proofhouse filecoin prove snap-8MiB.json part-$k.bin --partition $k || exit; done;
  cat part-0.bin part-1.bin part-2.bin part-3.bin > proof.bin'
candidate: proofhouse filecoin prove snap-8MiB.json proof.bin
command-name: [one by one, together]
check: proofhouse filecoin verify snap-8MiB.json proof.bin && rm -f proof.bin part-?.bin
# Both sides start with the parameters cached. Otherwise a kernel that evicts idle pages favours the
# baseline, which reads them more often.
prepare: cat parameters/*.params > /dev/null
warmup: 0
runs: 3
