# One node, on localhost:8080. See docs/containers.md.
#
#   openssl rand -hex 32 > docker/tokens
#   docker compose -f docker/compose.yaml up
name: fracture

services:
  fractured:
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      FRACTURED_TOKEN_FILE: /run/secrets/tokens
    secrets: [tokens]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

secrets:
  tokens: {file: tokens}

volumes:
  data:
