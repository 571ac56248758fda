FROM node:22-slim
USER 0
# Bug reports' steps often pipe oc into jq.
RUN apt-get update && apt-get install -y --no-install-recommends jq && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/ocp-recovery
COPY . .
RUN npm ci --include=dev --cache .npm && npm prune --omit=dev --ignore-scripts --cache .npm && rm -rf .npm
# OpenShift runs a container under an arbitrary UID, in group 0.
RUN chmod -R a+rX . && install -d -g 0 -m 0775 /opt/work && ln -s /opt/ocp-recovery/bin/ocp-recovery.js /usr/local/bin/ocp-recovery
ENV HOME=/opt/work
WORKDIR /opt/work
USER 1001
ENTRYPOINT ["ocp-recovery"]
