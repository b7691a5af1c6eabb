export { DiscourseInstagramBridge, type DiscourseInstagramBridgeProps } from './bridge.ts';
export { InstagramRelay, type InstagramRelayProps } from './relay.ts';
