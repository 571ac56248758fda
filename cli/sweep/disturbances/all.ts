import { addItem } from './add-item.js';
import { blankData } from './blank-data.js';
import { changeField } from './change-field.js';
import { changeItem } from './change-item.js';
import { changeSpec } from './change-spec.js';
import { deleteObject } from './delete.js';
import type { Disturbance } from './disturbance.js';
import { dropField } from './drop-field.js';
import { dropItem } from './drop-item.js';
import { dropKey } from './drop-key.js';
import { emptyData } from './empty-data.js';
import { failPod } from './fail-pod.js';
import { falsifyConditions } from './falsify-conditions.js';
import { garbleAnnotations } from './garble-annotations.js';
import { garbleData } from './garble-data.js';
import { holdBlank } from './hold-blank.js';
import { setField } from './set-field.js';
import { stripAnnotations, stripLabels } from './strip-metadata.js';
import { varySettings } from './vary-settings.js';

/** In the order in which one object meets them. */
export const DISTURBANCES: Disturbance[] = [
  deleteObject,
  emptyData,
  blankData,
  garbleData,
  dropKey,
  changeField,
  dropField,
  changeItem,
  dropItem,
  addItem,
  setField,
  stripLabels,
  stripAnnotations,
  garbleAnnotations,
  varySettings,
  changeSpec,
  failPod,
  falsifyConditions,
  holdBlank,
];
