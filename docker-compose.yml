# docker compose up --build --scale worker=3
name: kmeans

x-role: &role
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: { condition: service_healthy }

x-redis-url: &redis-url redis://:${KMEANS_REDIS_PASSWORD:-}@redis:6379/0

services:
  api:
    <<: *role
    command: [kmeans, api]
    environment:
      KMEANS_REDIS_URL: *redis-url
      KMEANS_API_KEYS: ${KMEANS_API_KEYS:-}
      # A container must listen on all its addresses, so it is `ports` that keeps this private.
      # Delete this line before you publish more widely. Keys, once set, are always required.
      KMEANS_AUTH: "off"
      KMEANS_ALLOWED_HOSTS: api
    ports: ["127.0.0.1:${KMEANS_PORT:-8000}:8000"]
    networks: [default, store]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/readyz", timeout=4)
      interval: 10s
      timeout: 10s
      start_period: 3m

  worker:
    <<: *role
    command: [kmeans, worker]
    environment:
      KMEANS_REDIS_URL: *redis-url
    networks: [store]
    healthcheck:
      test: [CMD, python, -m, worker.health]
      interval: 30s
      timeout: 15s
      start_period: 3m

  redis:
    image: redis:8.8
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --auto-aof-rewrite-min-size
      - 1gb
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
      - --rdbcompression
      - "no"
      - --protected-mode
      - "no"
      - --requirepass
      - ${KMEANS_REDIS_PASSWORD:-}
    environment:
      REDISCLI_AUTH: ${KMEANS_REDIS_PASSWORD:-}
    networks: [store]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 3m

networks:
  store: { internal: true }

volumes:
  redis:
