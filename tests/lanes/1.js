import { runLane } from '../harness/lane.js';

runLane(import.meta.filename);
