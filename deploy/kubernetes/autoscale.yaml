# Needs KEDA. Keeps one pod for each job that is queued or running.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fetchline
spec:
  scaleTargetRef:
    name: fetchline
    envSourceContainerName: server
  # One pod stays to answer requests.
  minReplicaCount: 1
  # Each may open --database-connections connections: see fetchline.yaml.
  maxReplicaCount: 18
  triggers:
    - type: postgresql
      metadata:
        connectionFromEnv: FETCHLINE_DATABASE
        query: SELECT count(*) FROM jobs WHERE state IN ('queued', 'running')
        targetQueryValue: "1"
