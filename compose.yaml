# A farm on one machine. docs/proofhouse/containers.md says how to run it.
name: proofhouse

x-proofhouse: &proofhouse
  build: {context: ., dockerfile: Containerfile}
  depends_on: [nats]
  restart: unless-stopped
  stop_grace_period: 75s # This is longer than --drain-timeout.
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {core: 0} # A core file would hold witnesses.

services:
  front:
    <<: *proofhouse
    command: serve --nats nats://nats:4222 --listen 0.0.0.0:8716 --keys /keys --state /state
    environment:
      PROOFHOUSE_TOKEN: ${PROOFHOUSE_TOKEN:?set it to a secret that clients will send}
    ports: ["127.0.0.1:8716:8716"]
    networks: [default, farm]
    volumes: ["${PROOFHOUSE_KEYS:-./keys}:/keys:ro", "state:/state"]

  worker:
    <<: *proofhouse
    command: worker --nats nats://nats:4222 --keys /keys
    deploy: {replicas: 2}
    networks: [farm]
    volumes: ["${PROOFHOUSE_KEYS:-./keys}:/keys:ro"]

  # It stores witnesses and asks for no password, so only the farm's own network reaches it.
  nats:
    image: nats:2.10
    command: --jetstream --store_dir /data
    restart: unless-stopped
    networks: [farm]
    volumes: ["broker:/data"]

networks:
  default: {}
  farm: {internal: true}

volumes:
  state: {}
  broker: {}
