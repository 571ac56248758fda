import type { Deployment } from '../../core/kube/types.js';
import type { Manifest } from '../api/resources.js';

export interface BundledPermission {
  serviceAccountName: string;
  rules: object[];
}

export interface WebhookDefinition {
  type: 'ValidatingAdmissionWebhook' | 'MutatingAdmissionWebhook' | 'ConversionWebhook';
  generateName: string;
  deploymentName: string;
  /** The Service's port. */
  containerPort?: number;
  targetPort?: number | string;
  webhookPath?: string;
  admissionReviewVersions?: string[];
  conversionCRDs?: string[];
}

export interface BundledDeployment {
  name: string;
  label?: Record<string, string>;
  spec: NonNullable<Deployment['spec']>;
}

/** The manifest in which a bundle tells the Operator Lifecycle Manager (OLM) how to install it. */
export interface ClusterServiceVersion extends Manifest {
  spec?: {
    install?: {
      spec?: {
        deployments?: BundledDeployment[];
        permissions?: BundledPermission[];
        clusterPermissions?: BundledPermission[];
      };
    };
    installModes?: { type: string; supported: boolean }[];
    webhookdefinitions?: WebhookDefinition[];
  };
}

export const isClusterServiceVersion = ({ kind }: Manifest) => kind === 'ClusterServiceVersion';
