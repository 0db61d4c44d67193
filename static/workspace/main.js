import { byId } from "../common/dom.js";
import { readOnly } from "./boot.js";
import { Composer } from "./chat/composer.js";
import { setUpHistory } from "./chat/history.js";
import { setUpLog } from "./chat/log.js";
import { Conversation } from "./conversation.js";
import { setUpLayers } from "./layers/panel.js";
import { setUpUploads } from "./layers/uploads.js";
import { SourcePanel } from "./source/panel.js";
import { setUpPlaceSearch } from "./stage/places.js";
import { Scene } from "./stage/scene.js";
import { setUpToolbar } from "./stage/toolbar.js";
import { Viewpoint } from "./stage/viewpoint.js";
import { setUpPanels } from "./widgets/panels.js";

const conversation = new Conversation();
const scene = new Scene(conversation);
const viewpoint = new Viewpoint(conversation, scene);
const workspace = { conversation, scene, viewpoint, source: new SourcePanel(conversation) };

setUpPanels(byId("div", "workspace"));
setUpLog(workspace);
setUpHistory(conversation);
setUpLayers(workspace, readOnly ? null : new Composer(workspace));
setUpUploads(workspace);
setUpPlaceSearch(viewpoint);
setUpToolbar(workspace);
conversation.start();
