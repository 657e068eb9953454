/**
 * Each is a bound on a field that 0.1.0 left without one, and is far above what the field can usefully hold.
 * They are named as `apiBreaks` names them, so that tightening one later is a break again.
 */
export const FIRST_BOUNDS = [
  "POST /api/v1/projects: body.settings.variables[].name now has the maxLength 1000",
  "PATCH /api/v1/projects/{project}: body.settings.variables[].name now has the maxLength 1000",
  "GET /api/v1/tasks: parameters.project now has the maxLength 1000",
  "GET /api/v1/tasks: parameters.before now has the maxLength 1000",
  "POST /api/v1/projects/{project}/tasks: body.waitsFor[] now has the maxLength 1000",
  "PATCH /api/v1/tasks/{task}: body.waitsFor[] now has the maxLength 1000",
  "POST /api/v1/skills: body.files[].base64 now has the maxLength 13981016",
  "GET /api/v1/stores/{scope}/files: parameters.recursive now has the maxLength 10",
  "DELETE /api/v1/stores/{scope}/file: parameters.recursive now has the maxLength 10",
  "GET /api/v1/files/{file}/content: parameters.download now has the maxLength 10",
  "GET /api/v1/library: parameters.project now has the maxLength 1000",
  "GET /api/v1/tasks/{task}/session-file/content: parameters.download now has the maxLength 10",
  "POST /api/v1/tasks/{task}/changes/patches: body.repository now has the maxLength 1000",
  "POST /api/v1/tasks/{task}/changes/patches: body.files[].path now has the maxLength 32000",
  "POST /api/v1/tasks/{task}/changes/patches: body.files[].oldPath now has the maxLength 32000",
  "POST /api/v1/tasks/{task}/changes/comments: body.seen now has the maxProperties 1000",
  "POST /api/v1/tasks/{task}/changes/comments: body.seen's key now has the maxLength 1000",
  "POST /api/v1/tasks/{task}/merge: body.heads now has the maxProperties 1000",
  "POST /api/v1/tasks/{task}/merge: body.heads's key now has the maxLength 1000",
];
