FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jre-headless libgomp1 \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
WORKDIR /src
RUN pip install --no-cache-dir uv==0.14.0 \
    && uv pip install --system --no-cache --compile-bytecode -c requirements.lock '.[spark]'

RUN useradd --create-home --uid 50000 venuerank && install -d -o venuerank /data
USER venuerank
WORKDIR /data
ENV VENUERANK_HOME=/data
RUN python -m cep.jars

CMD ["venuerank", "--help"]
