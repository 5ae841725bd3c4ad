FROM python:3.12-slim

ENV INTERCODER_HOME=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -rf /source \
    && useradd --uid 1000 --create-home intercoder \
    && install -d -o intercoder /data

USER intercoder
WORKDIR /data
EXPOSE 8000
CMD ["intercoder", "web", "--host", "0.0.0.0"]
