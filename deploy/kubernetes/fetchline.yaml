# Each pod is a server and its worker, and all share one PostgreSQL, named by a secret:
#   kubectl create secret generic fetchline --from-literal=database=postgresql://...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fetchline
spec:
  strategy:
    type: Recreate # a server must not outlive the migration that its successor runs
  selector:
    matchLabels:
      app: fetchline
  template:
    metadata:
      labels:
        app: fetchline
    spec:
      # A pod in a user namespace may have the unmasked /proc that bubblewrap needs.
      hostUsers: false
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/arch: amd64
      # When a pod is removed, its job has the server's --drain time to finish, or is run again.
      terminationGracePeriodSeconds: 660
      securityContext:
        runAsNonRoot: true
        fsGroup: 901
      containers:
        - name: server
          image: fetchline
          command:
            - fetchline-server
            - --data=/var/lib/fetchline/data
            - --listen=0.0.0.0:8470
            - --workers=0
            - --worker-socket=/run/fetchline/worker.sock
            - --drain=600
            # Times the autoscaler's 18 pods, this must stay below PostgreSQL's max_connections.
            - --database-connections=5
          env:
            - name: FETCHLINE_DATABASE
              valueFrom:
                secretKeyRef:
                  name: fetchline
                  key: database
          ports:
            - name: http
              containerPort: 8470
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
          resources:
            requests:
              cpu: 250m
              # The default --max-reply-memory, and a large profile that is being stored.
              memory: 768Mi
          securityContext:
            runAsUser: 900
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: data
              mountPath: /var/lib/fetchline
            - name: socket
              mountPath: /run/fetchline
        - name: worker
          image: fetchline
          command:
            - fetchline-worker
            - --socket=/run/fetchline/worker.sock
          resources:
            # The program and the analyser each take a core.
            requests:
              cpu: "2"
              memory: 4Gi
            # Enough for a job's default memory and disk limits, plus its upload.
            limits:
              memory: 8Gi
          # Bubblewrap needs user namespaces. Jobs get Fetchline's own seccomp filter.
          securityContext:
            runAsUser: 901
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            procMount: Unmasked
            seccompProfile:
              type: Unconfined
            # Nodes with Ubuntu 24.04 need a profile here: see docs/deploy.md.
            appArmorProfile:
              type: Unconfined
          volumeMounts:
            - name: socket
              mountPath: /run/fetchline
      volumes:
        - name: data
          emptyDir: {}
        - name: socket
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: fetchline
spec:
  selector:
    app: fetchline
  ports:
    - name: http
      port: 8470
      targetPort: http
