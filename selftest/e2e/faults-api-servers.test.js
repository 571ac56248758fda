import { API_SERVER_FAULTS } from '../support/fault-cases.js';
import { mustFail } from '../support/faults.js';

for (const row of API_SERVER_FAULTS) mustFail(...row);
