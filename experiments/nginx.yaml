# Two configurations of nginx on loopback: compressing a page for each request, or once beforehand.
version: 1
baseline: nginx -p . -e stderr -c nginx/on-the-fly.conf
candidate: nginx -p . -e stderr -c nginx/ahead.conf
setup: [mkdir -p site && seq 10000 > site/page.txt, gzip -6 -k -f site/page.txt]
resident: [none, the compressed page]
removed: deflating 48 KiB for each request
replaced-by: reading a file that was deflated once

url: http://127.0.0.1:18080/page.txt
header: 'Accept-Encoding: gzip'
arrivals: poisson
admission: one event loop, 4,096 connections, first come first served
batching: none
accepted-output: a gzip stream that inflates to the page

# The two gzip headers differ, so each reply is inflated instead of compared.
check: gzip -dc | cmp - site/page.txt
ignore-output: true

cases:
  - {name: latency at 200 a second, rate: 200, duration: 3, runs: 6}
  - {name: highest rate, rate: 400, duration: 2, latency-target: p99=50ms, runs: 3, warmup: 0}
