# From the repository's root:
#   docker build -f docs/examples/Dockerfile -t follows .
#   docker run -p 8000:8000 -v follows:/data -e FOLLOWS_PUBLIC_URL=http://localhost:8000 follows
FROM python:3.13-slim
WORKDIR /app
COPY LICENSE README.md pyproject.toml requirements.txt ./
COPY follows follows
COPY migrations migrations
COPY static static
COPY templates templates
RUN python -m pip install --no-cache-dir --constraint requirements.txt .[all]
RUN useradd --system follows && install --directory --owner follows /data

USER follows
ENV FOLLOWS_DATA_DIR=/data PORT=8000
VOLUME /data
# With exec, the server is the process that gets the signal to stop.
CMD ["sh", "-c", "exec follows serve --host 0.0.0.0 --port \"$PORT\""]
