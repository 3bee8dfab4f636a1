# Precept on a MongoDB replica set of one member, for one machine. See docs/install.md.
name: precept

services:
  precept:
    build: .
    environment:
      PRECEPT_MONGODB_URI: mongodb://mongodb:27017/precept?replicaSet=rs0
    ports:
      - 127.0.0.1:8090:8090
    volumes:
      - precept:/data # the signing key
    depends_on:
      mongodb:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 40s # longer than a request may take

  # It has no password, so it publishes no port.
  mongodb:
    image: mongo:8.0
    command: [mongod, --replSet, rs0, --bind_ip_all]
    volumes:
      - mongodb:/data/db
    healthcheck:
      # Initiates the set the first time, and passes once the member is its primary.
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - |
          if (!db.hello().setName) rs.initiate({ _id: "rs0", members: [{ _id: 0, host: "mongodb:27017" }] });
          quit(db.hello().isWritablePrimary ? 0 : 1);
      interval: 5s
      timeout: 10s
      start_period: 60s
    restart: unless-stopped

volumes:
  precept:
  mongodb:
