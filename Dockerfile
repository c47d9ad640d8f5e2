FROM python:3.11-slim AS build
RUN python -m venv /opt/benchsite
COPY requirements.txt /src/
RUN /opt/benchsite/bin/pip install --no-cache-dir --require-hashes --requirement /src/requirements.txt
COPY . /src/
RUN /opt/benchsite/bin/pip install --no-cache-dir --no-deps /src

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home benchsite && install -d -m 700 -o benchsite -g benchsite /data
COPY --from=build /opt/benchsite /opt/benchsite
ENV PATH=/opt/benchsite/bin:$PATH BENCHSITE_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
CMD ["benchsite", "serve", "--host", "0.0.0.0", "--port", "8000"]
