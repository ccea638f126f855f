# PostgreSQL, Airflow and the web app. docs/operating.md has the commands.
name: venuerank

x-venuerank: &venuerank
  build: .
  init: true
  restart: unless-stopped
  environment:
    VENUERANK_HOME: /data
    VENUERANK_DATABASE_URL: postgresql://venuerank@postgres:5432/venuerank
    VENUERANK_AIRFLOW_DATABASE_URL: postgresql+psycopg2://venuerank@postgres:5432/venuerank
    VENUERANK_AIRFLOW_URL: http://api-server:8080
    PGPASSFILE: /secrets/pgpass
  volumes:
    - home:/data
    - secrets:/secrets:ro
  depends_on:
    migrate:
      condition: service_completed_successfully

x-patience: &patience
  interval: 30s
  timeout: 60s
  retries: 5
  start_period: 60s

services:
  # Makes the database's password on the first start. It runs as root only to hand each file to its reader.
  secrets:
    image: postgres:17
    environment:
      READER: "50000"
      SERVER: postgres
    entrypoint: ["sh", "-ec"]
    command:
      - |
        umask 077
        [ -s /secrets/password ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > /secrets/password
        echo "*:*:*:venuerank:$$(cat /secrets/password)" > /secrets/pgpass
        chown "$$SERVER" /secrets/password
        chown "$$READER" /secrets/pgpass
    volumes:
      - secrets:/secrets

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: venuerank
      POSTGRES_DB: venuerank
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      <<: *patience
      interval: 5s
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=venuerank"]
    depends_on:
      secrets:
        condition: service_completed_successfully

  migrate:
    <<: *venuerank
    restart: "no"
    command: ["venuerank", "airflow", "db", "migrate"]
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *venuerank
    command: ["venuerank", "airflow", "api-server", "--host", "0.0.0.0", "--port", "8080"]
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      <<: *patience
      test: ["CMD", "python", "-c", "import requests; requests.get('http://127.0.0.1:8080/api/v2/version').raise_for_status()"]

  scheduler:
    <<: *venuerank
    command: ["venuerank", "airflow", "scheduler", "--skip-serve-logs"]
    healthcheck:
      <<: *patience
      test: ["CMD", "venuerank", "airflow", "jobs", "check", "--job-type", "SchedulerJob"]

  dag-processor:
    <<: *venuerank
    command: ["venuerank", "airflow", "dag-processor"]
    healthcheck:
      <<: *patience
      test: ["CMD", "venuerank", "airflow", "jobs", "check", "--job-type", "DagProcessorJob"]

  web:
    <<: *venuerank
    command: ["venuerank", "serve", "--host", "0.0.0.0", "--port", "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *patience
      test: ["CMD", "python", "-c", "import requests; requests.get('http://127.0.0.1:8000/api/alive').raise_for_status()"]

  # `docker compose --profile spark up` adds a cluster. docs/spark.md has its two settings.
  spark-master:
    <<: *venuerank
    profiles: [spark]
    command: ["spark-class", "org.apache.spark.deploy.master.Master", "--host", "spark-master", "--port", "7077"]
    volumes: []
    healthcheck:
      <<: *patience
      test: ["CMD", "python", "-c", "import socket; socket.create_connection(('spark-master', 7077))"]

  spark-worker:
    <<: *venuerank
    profiles: [spark]
    command: ["spark-class", "org.apache.spark.deploy.worker.Worker", "--work-dir", "/tmp/spark", "--webui-port", "8081", "spark://spark-master:7077"]
    volumes:
      - secrets:/secrets:ro
    healthcheck:
      <<: *patience
      test: ["CMD", "python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8081))"]
    depends_on:
      spark-master:
        condition: service_healthy

volumes:
  database:
  home:
  secrets:
