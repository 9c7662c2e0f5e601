FROM python:3.15-slim

ARG EXTRAS=heic,raw
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" \
    && rm -r /source \
    && useradd --uid 10001 --create-home vizir \
    && install --directory --owner vizir /data

USER 10001
ENV VIZIR_DATA=/data
ENTRYPOINT ["vizir"]
CMD ["--help"]
