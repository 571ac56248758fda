import { CONTROLLER_MANAGER_FAULTS } from '../support/fault-cases.js';
import { mustFail } from '../support/faults.js';

for (const row of CONTROLLER_MANAGER_FAULTS) mustFail(...row);
