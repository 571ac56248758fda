import type { Ref } from '../../core/kube/resources.js';
import type { LabApi } from '../api/lab-api.js';
import type { Manifest } from '../api/resources.js';
import type { LabCredentials } from '../control-plane/credentials.js';
import type { Program } from '../node/container.js';
import type { PayloadEntry } from '../payload/installation.js';
import type { Component, Deployed } from './component.js';
import type { Controller } from './controller.js';

/** What a stand-in's program is given. */
export interface StandInSetup {
  /** Writes in the operator's own name. */
  cluster: LabApi;
  nodes: string[];
  payload: PayloadEntry[];
  /** The lab's fault, if this stand-in plays it. */
  fault: LabFault | undefined;
}

/** An operator that the lab plays, unless a real one of the same name takes its place. */
export interface StandIn {
  deployed: Deployed;
  /** The same, if it has a resource and an operand. */
  component?: Component;
  /** The operator's part of the payload. */
  manifests: Manifest[];
  /** What the real operator would create for its operand, and the stand-in does not. */
  operandObjects?: Manifest[];
  /** What the real operator would publish for other real ones. */
  outputs?(credentials: LabCredentials): Manifest[];
  /** What the installer and other operators leave for this one. A real build gets these too. */
  inputs?(credentials: LabCredentials): Promise<Manifest[]>;
  program(setup: StandInSetup): Program;
}

/** A bug for the lab to play. Each hook departs from the healthy lab in one way. */
export interface LabFault {
  /** The name of the stand-in that has the bug. None, if it lies in the control plane. */
  operator?: string;
  /** Called each time that the operator starts. It returns controllers that take the place of those of their names. */
  controllers?(healthy: (name: string) => Controller, nodes: string[]): Controller[];
  /** In place of the operator's program, in all its pods. */
  program?(healthy: Program): Program;
  /** In place of the program of one of its operand's containers, which otherwise does nothing. */
  operand?: { container: string; program(healthy: Program): Program };
  /** An object that the operator does not restore, once the lab has started. */
  unreconciled?: Ref;
  /** Objects that the lab starts with. */
  inputs?(): Manifest[];
  /** For a lab that starts unhealthy: what its start still waits for, in place of that operator's health. */
  awaited?(cluster: LabApi): string | undefined;
  /** The real controller manager runs without electing a leader. */
  withoutLeaderElection?: boolean;
}
