# The load test of docker/load against one node, on a network that has no way in or out. See docs/scaling.md.
#
#   docker compose -f docker/compose.load.yaml up --build --attach k6 --exit-code-from k6
name: fracture-load

services:
  fractured:
    build: {context: .., dockerfile: docker/Dockerfile}
    command: --no-auth --workers 2 --max-queue 32
    # Results of an earlier run would turn cold jobs into cache hits.
    tmpfs: ["/data:uid=10001,gid=10001"]

  k6:
    image: grafana/k6:1.0.0
    command: run --no-usage-report --quiet /load/main.js
    environment:
      FRACTURE_SERVER: http://fractured:8080
    volumes: ["./load:/load:ro"]
    depends_on:
      fractured: {condition: service_healthy}

networks:
  default: {internal: true}
