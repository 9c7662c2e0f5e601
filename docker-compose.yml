# export VIZIR_TOKEN=$(openssl rand -hex 32)      Keep it: MongoDB remembers the first one.
# docker compose up --build --wait --scale extractor=4 --scale peer=2
# vizir index ~/Pictures --library grpc://127.0.0.1:50051
name: vizir

x-variables: &variables
  VIZIR_LISTEN: 0.0.0.0:50051
  VIZIR_METRICS: 0.0.0.0:9090
  VIZIR_TOKEN: ${VIZIR_TOKEN:?set it to the output of openssl rand -hex 32}
  VIZIR_NATS: nats://${VIZIR_TOKEN}@nats:4222
  VIZIR_PERSISTENCE: persistence:50051
  VIZIR_REPLICAS: ${VIZIR_REPLICAS:-2}
  VIZIR_DATA: /data

x-service: &service
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *variables
  healthcheck:
    test: [CMD, vizir, health]
    interval: 10s
    timeout: 10s
    start_period: 2m
  depends_on:
    persistence: {condition: service_healthy}

services:
  nats:
    image: nats:2.9-alpine
    command: [nats-server, --config, /etc/nats/vizir.conf]
    user: "10001"
    restart: unless-stopped
    configs: [{source: nats, target: /etc/nats/vizir.conf}]
    # A folder of the image that any user may write to.
    volumes: ["queue:/var/tmp"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 5s

  mongo:
    image: mongo:8
    command: [mongod, --auth, --bind_ip, 0.0.0.0, --port, "27017", --dbpath, /data/db, --nounixsocket, --quiet]
    restart: unless-stopped
    environment:
      MONGO_INITDB_ROOT_USERNAME: vizir
      MONGO_INITDB_ROOT_PASSWORD: ${VIZIR_TOKEN}
    volumes: ["store:/data/db"]
    healthcheck:
      # By name, since the image's first start runs a temporary server on loopback.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.adminCommand('ping')"]
      interval: 10s
      start_period: 1m

  persistence:
    <<: *service
    command: [service, persistence]
    environment:
      <<: *variables
      VIZIR_STORE: mongodb://vizir:${VIZIR_TOKEN}@mongo:27017/vizir?authSource=admin
    volumes: ["media:/data"]
    depends_on:
      nats: {condition: service_healthy}
      mongo: {condition: service_healthy}

  extractor:
    <<: *service
    command: [service, extractor]

  # The peer that clients reach. Scale `peer`, which has no port on the host to clash over.
  query:
    <<: *service
    command: [service, query]
    ports: ["127.0.0.1:${VIZIR_PORT:-50051}:50051"]

  peer:
    <<: *service
    command: [service, query]

  evaluation:
    <<: *service
    command: [service, evaluation]

configs:
  nats:
    content: |
      listen: "0.0.0.0:4222"
      http: "127.0.0.1:8222"
      jetstream { store_dir: "/var/tmp" }
      authorization { token: "${VIZIR_TOKEN}" }

volumes:
  media:
  queue:
  store:
