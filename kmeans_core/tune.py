import os
class T:
    breath=0.15; breath0=2; grow_iter=2; margin=0.01; over=0.3; p_restart=0.15; p_cross=0.4; choices=2
    win=2e-4; same=0.01; pool=8; share=1.0; floor=8e6; patience=1.0; tol=1e-4; momentum=0.5; race=3.0; ftol=1.0; gp=64
for kv in os.environ.get('T','').split():
    k,v=kv.split('='); assert hasattr(T,k); setattr(T,k,eval(v))
