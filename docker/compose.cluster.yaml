# An API node on localhost:8080, any number of workers, Redis and an S3 store. See docs/containers.md.
#
#   openssl rand -hex 32 > docker/tokens
#   echo "S3_SECRET=$(openssl rand -hex 16)" > docker/.env
#   docker compose -f docker/compose.cluster.yaml up --scale worker=4
name: fracture-cluster

x-settings: &settings
  FRACTURED_REDIS: redis://redis:6379
  FRACTURED_S3: http://s3:9000/fracture
  FRACTURED_TOKEN_FILE: /run/secrets/tokens
  AWS_ACCESS_KEY_ID: fracture
  AWS_SECRET_ACCESS_KEY: &secret ${S3_SECRET:?set it in docker/.env, to at least 8 letters and digits}
  AWS_REGION: us-east-1

# Each node has the image's anonymous volume to itself, as a cache.
x-node: &node
  build: {context: .., dockerfile: docker/Dockerfile}
  secrets: [tokens]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    redis: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}

x-minio: &minio ${MINIO_IMAGE:-quay.io/minio/minio:RELEASE.2025-04-22T22-12-26Z}

services:
  api:
    <<: *node
    environment: {<<: *settings, FRACTURED_ROLE: api}
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *node
    environment: {<<: *settings, FRACTURED_ROLE: worker}

  # With these settings a job that was accepted outlasts a crash of Redis.
  redis:
    image: redis:7.2-alpine
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes: ["redis:/data"]
    healthcheck: {test: "redis-cli ping | grep -q PONG", interval: 2s, retries: 30}
    restart: unless-stopped

  s3:
    image: *minio
    command: server /data
    environment:
      MINIO_ROOT_USER: fracture
      MINIO_ROOT_PASSWORD: *secret
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["s3:/data"]
    healthcheck: {test: mc ready local, interval: 2s, retries: 30}
    restart: unless-stopped

  bucket:
    image: *minio
    entrypoint: mc mb --ignore-existing store/fracture
    command: []
    environment:
      MC_HOST_store: http://fracture:${S3_SECRET:-}@s3:9000
    depends_on:
      s3: {condition: service_healthy}

secrets:
  tokens: {file: tokens}

volumes:
  redis:
  s3:
