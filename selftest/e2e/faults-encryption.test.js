import { ENCRYPTION_FAULTS } from '../support/fault-cases.js';
import { mustFail } from '../support/faults.js';

for (const row of ENCRYPTION_FAULTS) mustFail(...row);
