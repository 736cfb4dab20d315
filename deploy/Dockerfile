# From the top of the checkout: docker build -f deploy/Dockerfile -t provisa-dagster .
FROM python:3.12-slim

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY provisa_dagster /src/provisa_dagster
# pip compiles the bytecode, which every run would otherwise do again as it starts.
# A run that Kubernetes launches needs dagster-k8s to open its instance.
RUN pip install --no-cache-dir --constraint /src/requirements.lock /src dagster-k8s \
    && rm -r /src \
    && useradd --create-home --uid 1000 provisa \
    && install -d -o provisa /opt/dagster/dagster_home /var/lib/provisa

COPY deploy/dagster.yaml deploy/workspace.yaml /opt/dagster/dagster_home/
ENV DAGSTER_HOME=/opt/dagster/dagster_home \
    DAGSTER_DISABLE_TELEMETRY=1 \
    PROVISA_DAGSTER_HOME=/var/lib/provisa \
    PROVISA_DAGSTER_ORGS=/models/orgs.yaml
USER 1000
WORKDIR /opt/dagster/dagster_home
CMD ["dagster", "code-server", "start", "--host=0.0.0.0", "--port=4000", "--module-name=provisa_dagster.definitions"]
